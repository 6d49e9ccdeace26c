// Shows a result: which words are drawn, which one is chosen, and how the user moves among them.
import * as cards from "./cards.js";
import { $, count } from "./dom.js";
import { asConllu, asCsv, save } from "./download.js";
import * as filter from "./filter.js";
import * as frequencies from "./frequencies.js";
import * as panel from "./panel.js";
import { recall, remember } from "./storage.js";

const WORDS_IN_A_PART = 6000; // a longer text is drawn a part at a time
const hasSidePanel = matchMedia("(min-width: 56rem)"); // as in result.css

let result = null;
let matches = new Set(); // the words that passed the filter when it was last set
let parts = []; // lists of the sentences that have such a word
let current = null; // the word at which the keyboard is
let isChosen = false; // whether that word is marked and holds the panel
let hasUnsavedWork = false;

const focusFirstCard = () => $("cards").querySelector(".word").focus();
const wordsOf = (sentence) => sentence.flatMap((token) => token.words);

function splitIntoParts() {
  parts = [[]];
  let nWords = 0;
  for (const sentence of result.sentences) {
    const words = wordsOf(sentence);
    if (!words.some((word) => matches.has(word))) continue;
    if (nWords >= WORDS_IN_A_PART) {
      parts.push([]);
      nWords = 0;
    }
    parts.at(-1).push(sentence);
    nWords += words.length;
  }
  $("part").replaceChildren(...parts.map((_, at) => new Option(`Part ${at + 1} of ${parts.length}`)));
}

function drawCounts() {
  const nDoubtful = [...matches].filter((word) => word.isDoubtful).length;
  const shown = filter.isSet() ? `${count(matches.size, "word")} found, ` : "";
  $("counts").textContent = `${shown}${nDoubtful.toLocaleString("en")} in doubt`;
  for (const id of ["previous-doubt", "next-doubt"]) $(id).disabled = nDoubtful === 0;
  $("clear-filter").hidden = !filter.isSet();
  filter.drawLegend(result);
}

function drawPart() {
  const isList = $("view").value === "list";
  close();
  current = null;
  $("result").dataset.view = $("view").value;
  $("part").hidden = isList || parts.length === 1;
  $("next-part").hidden = $("part").selectedIndex === parts.length - 1;
  cards.draw(isList ? [] : parts[$("part").selectedIndex], matches, result.language);
  frequencies.draw(isList ? [...matches] : [], result.language, showLemma);
}

function draw() {
  matches = new Set(filter.matching(result));
  splitIntoParts();
  drawPart();
  drawCounts();
}

function showLemma(lemma, partOfSpeech) {
  filter.set(`"${lemma}"`, partOfSpeech);
  $("view").value = "plain";
  draw();
  choose(matches.values().next().value);
}

function close() {
  cards.cardOf(current)?.removeAttribute("aria-current");
  isChosen = false;
  panel.hide();
}

/** Mark a word, show it in the panel, and bring its card into view. */
function choose(word) {
  if (!word) return;
  if (!cards.cardOf(word)) {
    if ($("view").value === "list") $("view").value = "plain";
    $("part").selectedIndex = parts.findIndex((part) => part.at(-1).at(-1).end >= word.token.end);
    drawPart();
  }
  close();
  [current, isChosen] = [word, true];
  const card = cards.cardOf(word);
  $("cards").querySelector("[tabindex='0']").tabIndex = -1;
  Object.assign(card, { tabIndex: 0, ariaCurrent: "true" });
  panel.show(word, result.language);
  $("panel").scrollTop = 0;
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

/** Return the nearest word after (step 1) or before (step -1) `start` that passes a test. */
function nextWord(start, step, test) {
  for (let at = start + step; result.words[at]; at += step) {
    if (test(result.words[at])) return result.words[at];
  }
}

/** Go to the next or previous doubt that passes the filter, and from the last to the first. */
function chooseDoubt(step) {
  const isDoubt = (word) => word.isDoubtful && matches.has(word);
  const edge = step > 0 ? -1 : result.words.length;
  const first = parts[$("part").selectedIndex][0]?.[0].words[0].index;
  const start = current?.index ?? (step > 0 ? first - 1 : first);
  choose(nextWord(start, step, isDoubt) ?? nextWord(edge, step, isDoubt));
}

function correct(word, analysis) {
  word.choose(analysis);
  hasUnsavedWork = true;
  cards.update(word);
  panel.show(word, result.language);
  drawCounts();
}

function closeAndReturn() {
  cards.cardOf(current)?.focus({ preventScroll: true });
  close();
}

function onCardKey(event) {
  const word = cards.wordAt(event.target);
  if (!word || event.ctrlKey || event.metaKey || event.altKey) return;
  const isShown = (other) => other.token.words.some((one) => matches.has(one));
  const actions = {
    arrowright: () => choose(nextWord(word.index, 1, isShown) ?? word),
    arrowleft: () => choose(nextWord(word.index, -1, isShown) ?? word),
    arrowdown: () => choose(cards.inNextRow(word, 1) ?? word),
    arrowup: () => choose(cards.inNextRow(word, -1) ?? word),
    home: () => choose(nextWord(-1, 1, isShown)),
    end: () => choose(nextWord(result.words.length, -1, isShown)),
    n: () => chooseDoubt(1),
    p: () => chooseDoubt(-1),
    enter: () => {
      choose(word);
      panel.focus();
    },
  };
  for (const [at, reading] of word.predicted.alternatives.entries()) {
    actions[at + 1] = () => {
      choose(word);
      correct(word, reading);
    };
  }
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

function download(suffix, write) {
  save(`lemmata-${result.model}.${suffix}`, write(result));
  hasUnsavedWork = false;
}

/** Show a result, with no filter and no chosen word. */
export function show(shown) {
  result = shown;
  filter.set();
  draw();
  $("result").hidden = result.words.length === 0;
}

/** Take the result off the page, and its downloads with it. */
export function hide() {
  close();
  $("result").hidden = true;
  result = null;
}

/** Put the keyboard at the first word. */
export function focus() {
  if ($("view").value === "list") $("view").value = "plain";
  if ($("result").dataset.view !== $("view").value) drawPart();
  focusFirstCard();
}

$("view").value = recall("view") ?? "plain";
$("view").onchange = () => {
  remember("view", $("view").value);
  drawPart();
};
$("part").onchange = () => {
  drawPart();
  $("result").scrollIntoView();
};
$("next-part").onclick = () => {
  $("part").selectedIndex += 1;
  drawPart();
  focusFirstCard();
};
$("cards").onclick = ({ target }) => choose(cards.wordAt(target));
$("cards").onkeydown = onCardKey;
// Until a word is chosen, the side panel follows the mouse.
$("cards").onpointerover = ({ target, pointerType }) => {
  const word = !isChosen && pointerType === "mouse" && hasSidePanel.matches && cards.wordAt(target);
  if (word) panel.show(word, result.language);
};
$("cards").onpointerleave = () => isChosen || panel.hide();
$("close").onclick = closeAndReturn;
$("result").onkeydown = ({ key }) => {
  if (key === "Escape" && isChosen) closeAndReturn();
};
$("next-doubt").onclick = () => chooseDoubt(1);
$("previous-doubt").onclick = () => chooseDoubt(-1);
$("save-conllu").onclick = () => download("conllu", asConllu);
$("save-csv").onclick = () => download("csv", asCsv);
addEventListener("beforeunload", (event) => hasUnsavedWork && event.preventDefault());
filter.start(() => result && draw());
panel.start(correct);
