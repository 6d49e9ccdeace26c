// The panel, which explains one word and lets the user correct it.
import { $, element, percent } from "./dom.js";
import { describeApart, features, partOfSpeech } from "./glossary.js";
import { formatFeats, isSame, tagsOf } from "./result.js";
import { explainXpos } from "./tagsets.js";
import { PARTS_OF_SPEECH } from "./ud.js";

const FEATURE = /^[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*$/;
let shown = null;
let onCorrect;

function* facts(word, language) {
  const { analysis, token, review } = word;
  const quoted = (text) => element("i", { lang: language }, text);
  yield { label: "Lemma", term: quoted(analysis.lemma) };
  if (word.fullLemma !== analysis.lemma) {
    yield { label: "Whole verb", term: quoted(word.fullLemma), hint: "with its separated particle" };
  }
  if (word.parts.length) yield { label: "Made of", term: quoted(word.parts.join(" + ")) };
  if (token.words.length > 1) {
    const forms = token.words.map(({ form }) => form);
    yield { label: "Written in", term: quoted(`${token.written} = ${forms.join(" + ")}`) };
  }
  yield { label: "Part of speech", ...partOfSpeech(analysis, language) };
  for (const [label, group] of Map.groupBy(features(analysis, language), (one) => one.label)) {
    const hint = group.flatMap((one) => one.hint ?? []).join("; ");
    yield { label, term: group.map(({ term }) => term).join(", "), hint };
  }
  const meaning = analysis.xpos && explainXpos(analysis.xpos, language);
  if (meaning) yield { label: "Corpus tag", term: element("code", {}, analysis.xpos), hint: meaning };
  const hint = word.predicted.known ? undefined : "the word is new to the model";
  yield { label: "Confidence", term: review ? `${review} by you` : percent(word.confidence), hint };
}

function drawFact({ label, term, hint }) {
  const aside = hint ? element("span.hint", {}, ` – ${hint}`) : "";
  return [element("dt", {}, label), element("dd", {}, term, aside)];
}

function drawReadings(word, language) {
  const { alternatives } = word.predicted;
  const descriptions = describeApart(alternatives, language).map((text) => text.split(/([,;] | (?=\())/));
  // What sets a reading apart from the first is in bold.
  const stressed = (piece, at) =>
    at % 2 || descriptions[0].includes(piece) ? piece : element("b", {}, piece);
  return alternatives.map((reading, at) => {
    const isOther = reading.lemma !== alternatives[0].lemma;
    const lemma = element("i", { lang: language }, isOther ? element("b", {}, reading.lemma) : reading.lemma);
    return element(
      "button.reading",
      { onclick: () => onCorrect(word, reading), title: tagsOf(reading).join(" ") },
      element("kbd", { ariaHidden: true }, at + 1),
      element("span.description", {}, lemma, " – ", ...descriptions[at].map(stressed)),
      element("span.hint", {}, percent(reading.probability)),
    );
  });
}

/** Show a word in the panel. */
export function show(word, language) {
  const { lemma, upos, xpos, feats } = word.analysis;
  if (word !== shown) {
    shown = word;
    Object.assign($("panel-form"), { textContent: word.form, lang: language });
    $("readings").replaceChildren(...drawReadings(word, language));
    // A doubt asks for a decision, so its readings come first.
    if (word.isDoubtful) $("panel").append($("facts"));
    else $("readings-title").before($("facts"));
  }
  for (const [at, reading] of word.predicted.alternatives.entries()) {
    $("readings").children[at].ariaPressed = isSame(reading, word.analysis);
  }
  $("facts").replaceChildren(...[...facts(word, language)].flatMap(drawFact));
  const codes = new Set([...PARTS_OF_SPEECH.keys(), upos ?? ""]);
  $("upos").replaceChildren(...[...codes].map((code) => new Option(code)));
  const fields = { lemma, upos, xpos, feats: formatFeats(feats) };
  for (const [id, value] of Object.entries(fields)) $(id).value = $(id).defaultValue = value ?? "";
  $("feats").setCustomValidity("");
  $("undo").hidden = !word.chosen;
  $("panel").hidden = false;
}

/** Close the panel. */
export function hide() {
  $("panel").hidden = true;
}

/** Move the focus into the panel. */
export function focus() {
  ($("readings").querySelector("[aria-pressed=true]") ?? $("lemma")).focus();
}

const typedFeatures = () => $("feats").value.split(/[|\s]+/).filter((pair) => pair && pair !== "_");

function typedAnalysis() {
  const keepsFeats = $("feats").value === $("feats").defaultValue;
  return {
    lemma: $("lemma").value.replace(/\s+/g, " ").trim().normalize("NFC"),
    upos: $("upos").value || null,
    xpos: $("xpos").value || null,
    feats: keepsFeats ? shown.analysis.feats : Object.fromEntries(typedFeatures().map((p) => p.split("="))),
  };
}

/** Call `listener` with a word and its new analysis, or none to undo, at each correction. */
export function start(listener) {
  onCorrect = listener;
  $("feats").oninput = () => {
    const isValid = typedFeatures().every((pair) => FEATURE.test(pair));
    $("feats").setCustomValidity(isValid ? "" : "Write features as in Case=Dat|Number=Plur.");
  };
  $("feats").oninvalid = $("xpos").oninvalid = ({ target }) => (target.closest("details").open = true);
  $("correction").onsubmit = (event) => {
    event.preventDefault();
    onCorrect(shown, typedAnalysis());
  };
  // Leaving a field saves it too, so that going on to the next word loses nothing.
  $("correction").onchange = () => $("correction").checkValidity() && onCorrect(shown, typedAnalysis());
  $("correction").onkeydown = ({ key, target }) => {
    if (key === "Escape" && target.matches("input")) target.value = target.defaultValue;
  };
  $("undo").onclick = () => {
    onCorrect(shown, undefined);
    focus();
  };
}
