// The filter: a search field, and a legend of the colours whose entries are also switches.
import { $, coloured, element } from "./dom.js";
import { features, partOfSpeech } from "./glossary.js";
import { PARTS_OF_SPEECH } from "./ud.js";

const TYPING_PAUSE_MS = 150; // a long text takes a while to draw
const ORDER = [...PARTS_OF_SPEECH.keys()];
const STATES = new Map([
  ["in doubt", (word) => word.isDoubtful],
  ["corrected", (word) => word.review === "corrected"],
]);
const chosen = { state: null, partOfSpeech: null };
let onChange;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Return whether the filter is set. */
export const isSet = () => Boolean($("query").value.trim() || chosen.state || chosen.partOfSpeech);

/** Set the filter, without telling the listener. By default it lets every word pass. */
export function set(query = "", partOfSpeech = null) {
  $("query").value = query;
  Object.assign(chosen, { state: null, partOfSpeech });
}

function queryTest(language) {
  const query = $("query").value.trim();
  const exact = query.match(/^"(.+)"$/)?.[1];
  if (exact) return (word) => word.fullLemma === exact;
  const wanted = folded(query).split(/\s+/).filter(Boolean);
  if (!wanted.length) return () => true;
  return ({ form, token, fullLemma, analysis }) => {
    const spellings = [form, token.written, analysis.lemma, fullLemma].map(folded);
    const grammar = [partOfSpeech(analysis, language), ...features(analysis, language)];
    // The part of speech that a whole phrase acts as is not the word's own.
    const names = grammar.flatMap(({ term, code }) => (code?.startsWith("ExtPos") ? code : [term, code]));
    const tags = [...names, analysis.upos, analysis.xpos].join(" ").toLowerCase().split(" ");
    return wanted.every((one) => tags.includes(one) || spellings.some((s) => s.startsWith(one)));
  };
}

/** Return the words of a result that pass the filter. */
export function matching({ words, language }) {
  const tests = [queryTest(language)];
  if (chosen.state) tests.push(STATES.get(chosen.state));
  if (chosen.partOfSpeech) {
    tests.push(({ analysis }) => partOfSpeech(analysis, language).term === chosen.partOfSpeech);
  }
  return words.filter((word) => tests.every((test) => test(word)));
}

function legendEntry(kind, name, n) {
  const onclick = () => {
    chosen[kind] = chosen[kind] === name ? null : name;
    onChange();
    [...$("legend").children].find((entry) => entry.name === name)?.focus();
  };
  const properties = { name, onclick, ariaPressed: chosen[kind] === name };
  properties.hidden = n === 0 && !properties.ariaPressed;
  return element("button", properties, `${name} `, element("b", {}, n.toLocaleString("en")));
}

/** Draw the legend, with the number of words for each entry. */
export function drawLegend({ words, language }) {
  const states = [...STATES].map(([name, test]) => legendEntry("state", name, words.filter(test).length));
  const groups = Map.groupBy(words, ({ analysis }) => partOfSpeech(analysis, language).term);
  const entries = [...groups].map(([name, group]) =>
    coloured(legendEntry("partOfSpeech", name, group.length), partOfSpeech(group[0].analysis, language).colour),
  );
  entries.sort((a, b) => ORDER.indexOf(a.dataset.upos) - ORDER.indexOf(b.dataset.upos));
  $("legend").replaceChildren(...states, ...entries);
}

/** Call `listener` whenever the user changes the filter. */
export function start(listener) {
  onChange = listener;
  let timer;
  $("query").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(listener, TYPING_PAUSE_MS);
  };
  $("clear-filter").onclick = () => {
    set();
    listener();
    $("query").focus();
  };
}
