// Draws the list of lemmas by frequency.
import { $, coloured, element } from "./dom.js";
import { partOfSpeech } from "./glossary.js";

const ROWS_AT_A_TIME = 2000;
const MAX_FORMS = 12;

function byFrequency(items, keyOf) {
  return [...Map.groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length);
}

/** List the lemmas of these words. Choosing one calls `onChoose` with it and its part of speech. */
export function draw(words, language, onChoose) {
  const nameOf = (word) => partOfSpeech(word.analysis, language).term;
  const counted = words.filter(({ analysis }) => analysis.upos !== "PUNCT");
  const groups = byFrequency(counted, (word) => `${word.fullLemma}\t${nameOf(word)}`);

  function drawRow(group) {
    const [word] = group;
    const forms = byFrequency(group, ({ form }) => form).map(([{ form }]) => form);
    const onclick = () => onChoose(word.fullLemma, nameOf(word));
    const cells = [
      group.length.toLocaleString("en"),
      element("button.link", { lang: language, onclick }, word.fullLemma),
      coloured(element("span", {}, nameOf(word)), partOfSpeech(word.analysis, language).colour),
      element("span", { lang: language }, forms.slice(0, MAX_FORMS).join(", "), forms[MAX_FORMS] ? ", …" : ""),
    ];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  }

  function drawMore() {
    const rows = groups.splice(0, ROWS_AT_A_TIME).map(drawRow);
    $("lemmas").append(...rows);
    $("more-lemmas").hidden = groups.length === 0;
    return rows;
  }

  $("lemmas").replaceChildren();
  drawMore();
  $("more-lemmas").onclick = () => drawMore()[0].querySelector("button").focus();
}
