// The server's answer as sentences, tokens and words, with the user's corrections.
import { recall, remember } from "./storage.js";

const DOUBT = 0.8;
// The analyses that the user chose, by model and sentence, then by word. Offsets would not do as
// keys, since a correction must outlast a change elsewhere in the text.
const reviews = new Map(recall("reviews"));

/** Write features as CoNLL-U does: in alphabetical order, whatever their case. */
export function formatFeats(feats) {
  const pairs = Object.entries(feats).map(([name, value]) => (value ? `${name}=${value}` : name));
  return pairs.sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1)).join("|");
}

/** Return an analysis's three tag columns, without the empty ones. */
export const tagsOf = ({ upos, xpos, feats }) => [upos, xpos, formatFeats(feats)].filter(Boolean);

/** Return whether two analyses have the same lemma and tags. */
export const isSame = (a, b) => a.lemma === b.lemma && `${tagsOf(a)}` === `${tagsOf(b)}`;

/** Take the line break out of a word that was hyphenated at a line's end. */
export const unbroken = (form) => form.replace(/\s*[\n\v\f\r\x85\u2028\u2029]\s*/g, "");

/** A word, with what the model predicted for it and what the user chose instead. */
class Word {
  #sentenceKey;
  #key;

  constructor(predicted, token, sentenceKey, place) {
    Object.assign(this, { predicted, token, form: unbroken(predicted.form) });
    this.#sentenceKey = sentenceKey;
    this.#key = `${place} ${this.form}`;
    this.chosen = reviews.get(sentenceKey)?.[this.#key];
  }

  get analysis() {
    return this.chosen ?? this.predicted;
  }

  get confidence() {
    return this.chosen ? 1 : this.predicted.confidence;
  }

  get isDoubtful() {
    return this.confidence < DOUBT;
  }

  /** "corrected", "confirmed", or "" if the user has not chosen. */
  get review() {
    if (!this.chosen) return "";
    return isSame(this.chosen, this.predicted) ? "confirmed" : "corrected";
  }

  // The full lemma and the parts were derived from the predicted lemma, and fall with it.
  get #derived() {
    return this.analysis.lemma === this.predicted.lemma ? this.predicted : {};
  }

  get fullLemma() {
    return this.#derived.full_lemma ?? this.analysis.lemma;
  }

  get parts() {
    return this.#derived.parts ?? [];
  }

  /** Make this analysis the word's. Without one, go back to the model's. */
  choose(analysis) {
    const { lemma, upos, xpos, feats } = analysis ?? {};
    this.chosen = analysis && { lemma, upos, xpos, feats };
    reviews.set(this.#sentenceKey, { ...reviews.get(this.#sentenceKey), [this.#key]: this.chosen });
    remember("reviews", [...reviews]);
  }
}

/**
 * An analyzed text. A sentence is a list of tokens, and a token is what was written between `start`
 * and `end`: it has one word or, as a contraction, several, and `gap` is the text up to the next.
 */
export class Result {
  sentences = [];
  words = [];

  constructor(text, answer, language) {
    Object.assign(this, { model: answer.model, language });
    const characters = Array.from(text); // the server counts code points, not UTF-16 units
    const slice = (start, end) => characters.slice(start, end).join("");
    const nSeen = new Map();
    let token = null;
    for (const { text: written, words } of answer.sentences) {
      nSeen.set(written, (nSeen.get(written) ?? 0) + 1);
      const key = JSON.stringify([answer.model, written, nSeen.get(written)]);
      const sentence = [];
      for (const [place, predicted] of words.entries()) {
        const { start, end } = predicted;
        if (start !== token?.start || end !== token.end) {
          if (token) token.gap = slice(token.end, start);
          token = { start, end, written: unbroken(slice(start, end)), gap: " ", words: [] };
          sentence.push(token);
        }
        const word = new Word(predicted, token, key, place);
        word.index = this.words.push(word) - 1;
        token.words.push(word);
      }
      if (sentence.length) this.sentences.push(sentence);
    }
  }
}
