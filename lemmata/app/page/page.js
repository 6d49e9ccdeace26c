// A user's text only ever reaches the page through textContent.
const DOUBT = 0.8;
const WORDS_AT_A_TIME = 3000;
const SAMPLES = new Map([
  ["hu", "Néhány pillanat múltán hangot hallott az ember."],
  ["de", "Die Störche bauen ihre Nester auf hohen Türmen."],
  ["pt", "Ela trouxe umas flores da feira para a avó."],
]);
const $ = (id) => document.getElementById(id);
const percent = (probability) => `${Math.round(100 * probability)}%`;
const shortTags = (analysis) => analysis.tags.join("").replace(/\[[\w[\]]+?=/g, "[");
let models = [];
let shown = null; // the request whose answer is on the page
let unshown = []; // its words that are not drawn yet, each with whether it opens a sentence
let latest = 0;

function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

function say(message, isError = false) {
  Object.assign($("status"), { textContent: message, className: isError ? "error" : "" });
}

async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  if ($("key").value) headers.Authorization = `Bearer ${$("key").value}`;
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(path, options);
  if (response.ok) return response;
  if (response.status === 401) {
    $("key-field").hidden = false;
    throw new Error("This server needs an API key.");
  }
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.detail?.[0]?.msg ?? `The server answered ${response.status}.`);
}

const reporting = (work) => async (event) => {
  event?.preventDefault();
  try {
    await work();
  } catch (error) {
    say(error.message, true);
  }
};

function languageName({ name, language }) {
  try {
    const full = new Intl.DisplayNames(["en"], { type: "language" }).of(language);
    return name === language ? full : `${full} (${name})`;
  } catch {
    return name; // a model's language need not be a valid code
  }
}

async function listModels() {
  models = (await (await ask("models")).json()).models;
  $("model").replaceChildren(...models.map((model) => new Option(languageName(model), model.name)));
  listEngines();
  say("");
}

function listEngines() {
  const model = models[$("model").selectedIndex];
  $("engine").replaceChildren(...model.engines.map((engine) => new Option(engine)));
  if (["", ...SAMPLES.values()].includes($("text").value)) {
    $("text").value = SAMPLES.get(model.language) ?? "";
  }
  $("text").lang = model.language;
}

function showDetails(word) {
  const rivals = element("ol", "");
  for (const [rank, other] of word.alternatives.entries()) {
    if (rank === 0 || other.probability >= 0.01) {
      const line = element("li", ` — ${explain(other)} — ${percent(other.probability)}`);
      line.prepend(element("i", other.lemma));
      rivals.append(line);
    }
  }
  const title = element("p", ` ${word.tags.join("")}${word.known ? "" : " (new to the model)"}`);
  title.prepend(element("b", word.form));
  $("details").replaceChildren(title, rivals);
  $("details").hidden = false;
}

function wordButton(word) {
  const doubtful = word.confidence < DOUBT;
  const button = element("button", "", doubtful ? "word doubtful" : "word");
  Object.assign(button, { type: "button", tabIndex: -1, title: explain(word) });
  button.dataset.upos = word.upos ?? "";
  button.append(
    element("span", word.form, "form"),
    element("span", word.lemma, "lemma"),
    element("span", shortTags(word), "tags"),
  );
  for (const other of doubtful ? word.alternatives.slice(1) : []) {
    const text = `or ${other.lemma} ${shortTags(other)} ${percent(other.probability)}`;
    if (other.probability >= 0.05) button.append(element("span", text, "rival"));
  }
  button.onmouseenter = button.onfocus = button.onclick = () => showDetails(word);
  return button;
}

function showMore() {
  for (const [word, opens] of unshown.splice(0, WORDS_AT_A_TIME)) {
    if (opens) $("result").append(element("div", "", "sentence"));
    $("result").lastChild.append(wordButton(word));
  }
  $("more").hidden = unshown.length === 0;
}

async function analyze() {
  if (!models.length) await listModels();
  const request = { text: $("text").value, model: $("model").value, engine: $("engine").value };
  const number = ++latest;
  say("Analyzing…");
  const { sentences } = await (await ask("analyze", { ...request, alternatives: 3 })).json();
  if (number !== latest) return;
  shown = request;
  unshown = sentences.flatMap(({ words }) => words.map((word, at) => [word, at === 0]));
  const nDoubtful = unshown.filter(([word]) => word.confidence < DOUBT).length;
  say(`Words: ${unshown.length}. In doubt: ${nDoubtful}. Point at a word, tap it, or use the arrow keys.`);
  $("download").disabled = unshown.length === 0;
  $("details").hidden = true;
  $("result").lang = $("text").lang;
  $("result").replaceChildren();
  showMore();
  $("result").querySelector(".word")?.setAttribute("tabindex", 0);
}

async function download() {
  const file = await (await ask("analyze", { ...shown, to: "conllu" })).blob();
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(file) });
  link.download = "lemmata.conllu";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// The words are one stop for the Tab key.
$("result").onkeydown = (event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const words = [...$("result").querySelectorAll(".word")];
  const next = step && words[words.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
};
document.onkeydown = (event) => {
  if (event.key === "Escape") $("details").hidden = true;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
};
$("form").onsubmit = reporting(analyze);
$("download").onclick = reporting(download);
$("more").onclick = showMore;
$("model").onchange = listEngines;
$("key").onchange = reporting(listModels);
reporting(listModels)();
