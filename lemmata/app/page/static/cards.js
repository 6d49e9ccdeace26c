// Draws sentences as cards, one for each word, and finds a card's neighbours on the screen.
import { $, coloured, element, fill } from "./dom.js";
import { describe, partOfSpeech, summary } from "./glossary.js";
import { tagsOf } from "./result.js";

const cards = new Map(); // by word, in the text's order
const words = new WeakMap(); // by card
let language = "";

/** Return a word's card, if it is drawn. */
export const cardOf = (word) => cards.get(word);

/** Return the word whose card holds this element, if any. */
export const wordAt = (target) => words.get(target.closest(".word"));

/** Write a word's present analysis on its card. */
export function update(word) {
  const { analysis, review, isDoubtful } = word;
  const card = cards.get(word);
  if (!card) return;
  const state = isDoubtful ? "in doubt" : review;
  const { term, colour } = partOfSpeech(analysis, language);
  card.className = `word ${isDoubtful ? "doubtful" : review}`;
  card.title = describe(analysis, language);
  coloured(card, colour).replaceChildren(
    element("span.form", { lang: language, dir: "auto" }, word.form),
    element("span.lemma", { lang: language, dir: "auto" }, analysis.lemma),
    element("span.pos", {}, term),
    $("view").value === "tags"
      ? element("code.grammar", {}, tagsOf(analysis).join(" ").replace(/\|(?=\S+=)/g, " "))
      : element("span.grammar", {}, summary(analysis, language)),
    state && element("span.unseen", {}, state),
  );
}

function drawWord(word) {
  const card = element("button", { tabIndex: -1 });
  cards.set(word, card);
  words.set(card, word);
  update(word);
  return card;
}

function drawToken({ written, words }) {
  if (words.length === 1) return drawWord(words[0]);
  const label = element("span.written", { lang: language }, written);
  return element("span.token", { role: "group", ariaLabel: written }, label, ...words.map(drawWord));
}

function drawSentence(sentence, matches) {
  const drawn = element("div.sentence");
  for (const token of sentence) {
    if (token.words.some((word) => matches.has(word))) {
      drawn.append(drawToken(token));
      continue;
    }
    if (!drawn.lastChild?.matches(".context")) drawn.append(element("span.context", { lang: language }));
    drawn.lastChild.append(token.written + (token.gap && " "));
  }
  return drawn;
}

/** Draw these sentences: the words in `matches` as cards, and the others as running text. */
export function draw(sentences, matches, textLanguage) {
  language = textLanguage;
  cards.clear();
  fill($("cards"), sentences.map((sentence) => drawSentence(sentence, matches)));
  cards.values().next().value?.setAttribute("tabindex", 0);
}

/** Return the word in the row below (step 1) or above (step -1) that is nearest to this one. */
export function inNextRow(word, step) {
  const drawn = [...cards.keys()];
  const box = (other) => (cards.get(other).closest(".token") ?? cards.get(other)).getBoundingClientRect();
  const middle = (other) => {
    const { left, right } = cards.get(other).getBoundingClientRect();
    return (left + right) / 2;
  };
  const distance = (other) => Math.abs(middle(other) - middle(word));
  const shareRow = (a, b) => Math.abs(box(a).top - box(b).top) < 2;
  let at = drawn.indexOf(word);
  while (drawn[at] && shareRow(drawn[at], word)) at += step;
  let nearest = drawn[at];
  for (; drawn[at] && shareRow(drawn[at], nearest); at += step) {
    if (distance(drawn[at]) < distance(nearest)) nearest = drawn[at];
  }
  return nearest;
}
