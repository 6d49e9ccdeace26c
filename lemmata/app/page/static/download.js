// Writes a result, with its corrections, as CoNLL-U or CSV.
import { element } from "./dom.js";
import { formatFeats } from "./result.js";

const SPACE_ESCAPES = { " ": "\\s", "\t": "\\t", "\r": "\\r", "\n": "\\n" };
const REVIEW_MARKS = { corrected: ["Corrected=Yes"], confirmed: ["Confirmed=Yes"], "": [] };
const CSV_COLUMNS = `sentence word token form lemma full_lemma upos xpos feats confidence review
  start end`.split(/\s+/);

const oneLine = (text) => text.replace(/[\s\x1c-\x1f\x85]+/g, " ").trim();
const confidence = (word) => word.confidence.toFixed(4);
const conlluRow = (...cells) => cells.map((cell) => oneLine(`${cell ?? ""}`) || "_").join("\t");

function spacing({ gap }) {
  if (!gap) return ["SpaceAfter=No"];
  const escaped = gap.replace(/[^]/g, (character) => SPACE_ESCAPES[character] ?? "\\s");
  return gap === " " ? [] : [`SpacesAfter=${escaped}`];
}

function* conlluRows(sentence) {
  let id = 0;
  for (const token of sentence) {
    const isMultiword = token.words.length > 1;
    if (isMultiword) {
      const range = `${id + 1}-${id + token.words.length}`;
      yield conlluRow(range, token.written, ...Array(7), spacing(token).join("|"));
    }
    for (const word of token.words) {
      const { lemma, upos, xpos, feats } = word.analysis;
      const misc = [`Confidence=${confidence(word)}`, ...REVIEW_MARKS[word.review]];
      if (!isMultiword) misc.push(...spacing(token));
      const form = isMultiword ? word.form : token.written;
      yield conlluRow(++id, form, lemma, upos, xpos, formatFeats(feats), ...Array(3), misc.join("|"));
    }
  }
}

/** Write a result as CoNLL-U, with each word's confidence in MISC. */
export function asConllu({ sentences }) {
  const blocks = sentences.map((sentence, at) => {
    const text = oneLine(sentence.map(({ written, gap }) => written + (gap && " ")).join(""));
    const lines = [`# sent_id = ${at + 1}`, `# text = ${text}`, ...conlluRows(sentence)];
    return `${lines.join("\n")}\n\n`;
  });
  return blocks.join("").normalize("NFC"); // as the format demands
}

function csvCell(value) {
  // A spreadsheet would run a cell that begins so as a formula, even in quotes. The rule is
  // that of formats/spreadsheet.py.
  const text = `${value ?? ""}`.replace(/^(?=[\t\r]|\s*[=+\-@＝＋－＠])/, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Write a result as CSV, a row for each word. The BOM tells a spreadsheet that it is UTF-8. */
export function asCsv({ sentences }) {
  const rows = sentences.flatMap((sentence, at) =>
    sentence.flatMap(({ words }) => words).map((word, place) => {
      const { lemma, upos, xpos, feats } = word.analysis;
      const { written, start, end } = word.token;
      const analysis = [lemma, word.fullLemma, upos, xpos, formatFeats(feats), confidence(word)];
      return [at + 1, place + 1, written, word.form, ...analysis, word.review, start, end];
    }),
  );
  return `\ufeff${[CSV_COLUMNS, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")}`;
}

/** Have the browser save a text as a file. */
export function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
