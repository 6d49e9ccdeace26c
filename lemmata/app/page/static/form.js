// The form: the text, the language and the engine, which all outlast a reload.
import { $, element } from "./dom.js";
import { recall, remember } from "./storage.js";

const FIND_LANGUAGE = "Find the language";
const EXAMPLES = new Map([
  ["hu", "Néhány pillanat múltán hangot hallott az ember."],
  ["de", "Die Störche bauen ihre Nester auf hohen Türmen und ziehen im Herbst fort."],
  ["pt", "Ela trouxe umas flores da feira para a avó."],
  ["en", "The children were reading better books than their parents had."],
]);

// An empty model or engine leaves the choice to the server.
const chosen = { text: "", model: "", engine: "", ...recall("form") };
let models = [];
let onChange;

/** Return what the form holds. */
export const values = () => ({ ...chosen });

/** Return whether the server has told us its models. */
export const hasModels = () => models.length > 0;

/** Return the language code of the model with this name. */
export const languageOf = (name) => models.find((model) => model.name === name)?.language ?? "";

/** Name a model for people: by its language, and by its own name if that says more. */
export function labelOf(name) {
  const language = languageOf(name);
  try {
    const full = new Intl.DisplayNames(["en"], { type: "language" }).of(language);
    return name === language ? full : `${full} (${name})`;
  } catch {
    return name; // a model's language need not be a valid code
  }
}

/** Show in the list of languages which model the server found, or that none is found yet. */
export function showFound(name) {
  $("model").options[0].text = name ? `Found: ${labelOf(name)}` : FIND_LANGUAGE;
}

/** Offer these models, and keep the chosen one if it is among them. */
export function setModels(listed) {
  models = listed;
  if (!models.some(({ name }) => name === chosen.model)) chosen.model = "";
  const options = models.map(({ name }) => new Option(labelOf(name), name));
  $("model").replaceChildren(new Option(FIND_LANGUAGE, ""), ...options);
  const buttons = models.filter(({ language }) => EXAMPLES.has(language)).map(exampleButton);
  $("examples").replaceChildren(...(buttons.length ? ["Try", ...buttons] : []));
  draw();
}

function exampleButton({ name, language }) {
  const onclick = () => {
    change({ text: EXAMPLES.get(language), model: chosen.model && name });
    $("form").requestSubmit();
  };
  return element("button.link", { type: "button", onclick }, labelOf(name));
}

function draw() {
  if (hasModels()) {
    const possible = models.filter(({ name }) => !chosen.model || name === chosen.model);
    const engines = possible[0].engines.filter((e) => possible.every((m) => m.engines.includes(e)));
    if (!engines.includes(chosen.engine)) chosen.engine = "";
    $("engine").replaceChildren(new Option("best", ""), ...engines.map((e) => new Option(e)));
  }
  for (const [id, value] of Object.entries(chosen)) if ($(id).value !== value) $(id).value = value;
  $("text").lang = languageOf(chosen.model);
  // An example must not replace the user's own text.
  $("examples").hidden = !["", ...EXAMPLES.values()].includes(chosen.text);
}

function change(fields) {
  Object.assign(chosen, fields);
  draw();
  remember("form", chosen);
  onChange({ isText: "text" in fields });
}

/** Fill the form with what it last held, and call `listener` whenever the user changes it. */
export function start(listener) {
  onChange = listener;
  chosen.text = $("text").value || chosen.text; // typed before the scripts arrived
  $("model").append(new Option(FIND_LANGUAGE, ""));
  $("engine").append(new Option("best", ""));
  for (const id in chosen) $(id).oninput = () => change({ [id]: $(id).value });
  draw();
}
