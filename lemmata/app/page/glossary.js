"use strict";
// Universal Dependencies' names. The corpora's own tags say the same in other words.
const terms = (text) => new Map(text.split(/,\s*/).map((term) => term.trim().split(/ (.*)/s, 2)));
const PARTS_OF_SPEECH = terms(`ADJ adjective, ADP preposition or postposition, ADV adverb,
  AUX auxiliary verb, CCONJ coordinating conjunction, DET determiner, INTJ interjection, NOUN noun,
  NUM numeral, PART particle, PRON pronoun, PROPN proper noun, PUNCT punctuation,
  SCONJ subordinating conjunction, SYM symbol, VERB verb, X other`);
const VALUES = new Map(Object.entries({
  Abbr: "Yes abbreviation",
  Aspect: "Iter frequentative",
  Case: `Nom nominative, Acc accusative, Dat dative, Gen genitive, Ins instrumental (with),
    Ine inessive (in), Ill illative (into), Ela elative (out of), Ade adessive (at),
    All allative (towards), Abl ablative (from), Sup superessive (on), Sbl sublative (onto),
    Sub sublative (onto), Del delative (off), Ter terminative (as far as), Tra translative (becoming),
    Cau causal (for), Ess essive (as), Abs formal essive (as), Tem temporal (at a time),
    Dis distributive (each), Loc locative, Com comitative (together with)`,
  Definite: "Def definite, Ind indefinite, 2 with a second-person object",
  Degree: "Pos positive degree, Cmp comparative, Sup superlative, Abs absolute superlative",
  Foreign: "Yes foreign word",
  Gender: "Masc masculine, Fem feminine, Neut neuter",
  Mood: "Ind indicative, Imp imperative, Sub subjunctive, Cnd conditional, Pot potential",
  Number: "Sing singular, Plur plural",
  NumType: "Card cardinal, Ord ordinal, Frac fraction, Mult multiplicative, Dist distributive",
  Person: "1 first person, 2 second person, 3 third person",
  Polarity: "Neg negative, Pos affirmative",
  Polite: "Form formal address",
  Poss: "Yes possessive",
  PronType: `Art article, Prs personal, Dem demonstrative, Rel relative, Int interrogative,
    Ind indefinite, Neg negative, Tot universal, Rcp reciprocal, Emp emphatic`,
  Reflex: "Yes reflexive",
  Tense: "Pres present, Past past, Imp imperfect, Pqp pluperfect, Fut future",
  Typo: "Yes misspelt",
  VerbForm: `Fin finite, Inf infinitive, Part participle, Ger gerund, Conv adverbial participle,
    PartPres present participle, PartPast past participle, PartFut future participle`,
  Voice: "Act active, Pass passive, Cau causative",
}).map(([feature, text]) => [feature, terms(text)]));
const LAYERS = new Map([["psor", "possessor"], ["psed", "thing possessed"]]);

function explainFeature([name, values]) {
  const [feature, layer] = name.split(/[[\]]/);
  const meanings = values.split(",").map((value) => VALUES.get(feature)?.get(value));
  if (meanings.includes(undefined)) return `${name}=${values}`;
  return (layer ? `${LAYERS.get(layer) ?? layer}: ` : "") + meanings.join(" or ");
}

function explain(analysis) {
  const part = PARTS_OF_SPEECH.get(analysis.upos) ?? analysis.upos ?? analysis.tags.join("");
  return [...new Set([part, ...Object.entries(analysis.feats).map(explainFeature)])].join(", ");
}
