// Describes an analysis in plain words. A tag that has no entry is shown as it is.
import { tagsOf } from "./result.js";
import { explainXpos } from "./tagsets.js";
import { FEATURES, LAYERS, PARTS_OF_SPEECH, terms } from "./ud.js";

const ORDER = [...FEATURES.keys()];
const PARTICLE = { term: "verb particle", hint: "belongs to a verb, and changes its meaning" };
const ARTICLE = { term: "article", hint: "like “the” or “a”" };
const PARTICLE_TAGS = /^(PTKVZ|RP)$|^\[.?Prev\]/;
const POSTPOSITION_TAGS = /^(APPO|APZR)$|^\[.?Post/;
const HAVE_PREPOSITIONS = new Set(["de", "en", "pt"]);
// What these values mean in Hungarian, where a verb agrees with its object.
const CONJUGATIONS = terms(`Def definite conjugation (has a definite object);
  Ind indefinite conjugation (has no definite object)`);
const HUNGARIAN_CASES = terms("Abs formal essive (as); Sub sublative (onto)");
// True of most words that have the feature, so a card leaves them to the panel.
const UNMARKED = new Set(["VerbForm=Fin", "Voice=Act", "Mood=Ind", "Degree=Pos", "PronType=Art"]);

/** Name the part of speech as a learner's grammar would, with a hint and the UPOS to colour it as. */
export function partOfSpeech({ upos, xpos, feats }, language) {
  if (PARTICLE_TAGS.test(xpos)) return { ...PARTICLE, colour: "PART" };
  const term = upos ?? (xpos && explainXpos(xpos, language)) ?? xpos ?? "word";
  const general = { term, ...PARTS_OF_SPEECH.get(upos), colour: upos };
  if (upos === "DET" && feats.PronType === "Art") return { ...general, ...ARTICLE };
  if (upos === "ADP" && POSTPOSITION_TAGS.test(xpos)) return { ...general, term: "postposition" };
  if (upos === "ADP" && HAVE_PREPOSITIONS.has(language)) return { ...general, term: "preposition" };
  return general;
}

function explainValue(feature, value, { upos }, language) {
  const isVerb = upos === "VERB" || upos === "AUX";
  const special = { Definite: isVerb && CONJUGATIONS, Case: HUNGARIAN_CASES }[feature];
  return (language === "hu" && special?.get?.(value)) || FEATURES.get(feature)?.values.get(value);
}

/** List the features in a grammar's order, each with its code, label, term, hint and owner. */
export function features(analysis, language) {
  const explained = Object.entries(analysis.feats).map(([name, values]) => {
    const code = `${name}=${values}`;
    let [feature, layer] = name.split(/[[\]]/);
    if (feature === "Person" && analysis.feats.Poss) layer ??= "psor"; // the “we” in “our”
    const meanings = values.split(",").map((v) => explainValue(feature, v, analysis, language));
    if (meanings.includes(undefined)) return { code, label: name, term: code, rank: ORDER.length };
    const owner = layer && (LAYERS.get(layer)?.term ?? layer);
    return {
      code,
      owner,
      label: owner ? owner[0].toUpperCase() + owner.slice(1) : FEATURES.get(feature).label,
      term: meanings.map(({ term }) => term).join(feature === "Mood" ? " and " : " or "),
      hint: meanings.length === 1 ? meanings[0].hint : undefined,
      rank: ORDER.indexOf(feature) + (owner ? ORDER.length : 0),
    };
  });
  return explained.sort((a, b) => a.rank - b.rank);
}

function joined(explained) {
  const groups = [...Map.groupBy(explained, ({ owner }) => owner)].map(([owner, group]) => {
    const words = [...new Set(group.map(({ term }) => term))];
    return owner ? `${owner}: ${words.join(" ")}` : words.join(", ");
  });
  return groups.join("; ");
}

/** Describe the features that a card has room for. */
export function summary(analysis, language) {
  const isSaid = ({ code }) => code === "PronType=Prs" && analysis.feats.Poss;
  return joined(features(analysis, language).filter((f) => !UNMARKED.has(f.code) && !isSaid(f)));
}

/** Describe the part of speech and every feature. */
export function describe(analysis, language) {
  return joined([partOfSpeech(analysis, language), ...features(analysis, language)]);
}

/** Describe a word's alternatives, adding detail to those that would read alike until none do. */
export function describeApart(analyses, language) {
  const texts = analyses.map((analysis) => describe(analysis, language));
  const details = [
    ({ lemma }) => lemma !== lemma.toLowerCase() && "capitalized",
    ({ upos }) => PARTS_OF_SPEECH.get(upos)?.term,
    ({ xpos }) => xpos && explainXpos(xpos, language),
    (analysis) => `tagged ${tagsOf(analysis).join(" ")}`,
  ];
  for (const detail of details) {
    const alike = Map.groupBy(analyses.keys(), (at) => `${analyses[at].lemma.toLowerCase()} ${texts[at]}`);
    for (const group of alike.values()) {
      const added = group.map((at) => detail(analyses[at]));
      if (new Set(added).size === 1) continue;
      for (const [place, at] of group.entries()) {
        const isNew = added[place] && !texts[at].split(/[,;] /).includes(added[place]);
        if (isNew) texts[at] += ` (${added[place]})`;
      }
    }
  }
  return texts;
}
