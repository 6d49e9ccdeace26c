// The tags of Universal Dependencies in plain words (universaldependencies.org/u/pos and /u/feat).

/** Read "CODE term (hint); CODE term; ..." as a map from each code to its term and hint. */
export function terms(text) {
  const entries = text.split(";").map((entry) => {
    const [, code, term, hint] = entry.replace(/\s+/g, " ").match(/^ ?(\S+) (.+?)(?: \((.+)\))? ?$/);
    return [code, { term, hint }];
  });
  return new Map(entries);
}

export const PARTS_OF_SPEECH = terms(`NOUN noun (a person, thing or idea); PROPN name (a proper noun);
  PRON pronoun (stands for a noun); VERB verb (an action or state);
  AUX auxiliary verb (helps another verb, or links like “be”); ADJ adjective (describes a noun);
  ADV adverb (says how, when or where); DET determiner (says which or how many of a noun);
  NUM numeral (a number); ADP adposition (ties a noun to the sentence, like “in” or “with”);
  CCONJ conjunction (joins equals, like “and”);
  SCONJ subordinating conjunction (opens a clause, like “because”);
  PART particle (a small function word, like “not”); INTJ interjection (an exclamation);
  SYM symbol; PUNCT punctuation; X other (foreign, cut off, or of no class)`);

const PHRASES = [...PARTS_OF_SPEECH].map(([code, { term }]) => {
  const role = code === "ADP" ? "preposition" : term;
  return `${code} in a fixed phrase that acts as ${/^[aeiou]/.test(role) ? "an" : "a"} ${role}`;
});
const NOUN_CLASSES = [["Bantu", 23], ["Wol", 12]].flatMap(([family, n]) =>
  Array.from({ length: n }, (_, at) => `${family}${at + 1} noun class ${at + 1}`),
);

// Each feature has a label and its values. A description names them in this order.
const TABLE = {
  PronType: ["Kind", `Art article; Prs personal; Dem demonstrative (points at something);
    Rel relative (opens a clause about a noun); Int interrogative (asks); Ind indefinite (some, any);
    Neg negative (no, none); Tot universal (all, every); Rcp reciprocal (each other); Emp emphatic;
    Exc exclamative`],
  Poss: ["Kind", "Yes possessive (says whose)"],
  Reflex: ["Kind", "Yes reflexive (oneself)"],
  NumType: ["Kind", `Card cardinal (one, two); Ord ordinal (first, second); Frac fraction;
    Mult multiplicative (twice, double); Dist distributive (two each); Range range of numbers;
    Sets collective number (a pair, a dozen)`],
  NumForm: ["Written", "Word in letters; Digit in digits; Roman in Roman numerals; Combi in digits and letters"],
  VerbForm: ["Verb form", `Fin finite (has a tense or mood of its own); Inf infinitive (the bare verb);
    Part participle (a verb used like an adjective, or with an auxiliary); Ger gerund (like “doing”);
    Conv adverbial participle (while or after doing); PartPres present participle (doing);
    PartPast past participle (done); PartFut future participle (to be done); Gdv gerundive;
    Sup supine; Vnoun verbal noun`],
  Tense: ["Tense", `Pres present; Past past; Imp imperfect (was doing, used to do);
    Pqp pluperfect (had done); Fut future`],
  Aspect: ["Aspect", `Iter frequentative (again and again); Hab habitual; Imp imperfective;
    Perf perfective; Prog progressive; Prosp prospective`],
  Mood: ["Mood", `Ind indicative (states a fact); Imp imperative (an order or wish);
    Sub subjunctive (wished, supposed or reported); Cnd conditional (would); Pot potential (may, can);
    Adm admirative; Des desiderative; Int interrogative mood; Irr irrealis; Jus jussive;
    Nec necessitative; Opt optative; Prp purposive; Qot quotative`],
  Voice: ["Voice", `Act active; Pass passive (is done); Cau causative (has it done); Mid middle voice;
    Antip antipassive; Bfoc beneficiary focus; Lfoc location focus; Dir direct voice;
    Inv inverse voice; Rcp reciprocal voice`],
  Evident: ["Evidence", "Fh first-hand; Nfh not first-hand"],
  Degree: ["Degree", `Pos positive degree (not compared); Cmp comparative (more); Sup superlative (most);
    Abs absolute superlative (extremely); Equ equative (as … as); Dim diminutive; Aug augmentative`],
  Case: ["Case", `Nom nominative (the subject, or the basic form); Acc accusative (the direct object);
    Dat dative (to or for whom); Gen genitive (of whom); Ins instrumental (with); Ine inessive (in);
    Ill illative (into); Ela elative (out of); Ade adessive (at); All allative (towards);
    Abl ablative (from); Sup superessive (on); Sbl sublative (onto); Sub subessive (under);
    Del delative (off, about); Ter terminative (as far as); Tra translative (becoming);
    Cau causal (for); Ess essive (as); Abs absolutive; Tem temporal (at a time);
    Dis distributive (each); Loc locative (in, at); Com comitative (together with); Erg ergative;
    Voc vocative (calling someone); Abe abessive (without); Ben benefactive (for the sake of);
    Cns considerative (in exchange for); Cmp comparative case (than); Equ equative case (like);
    Par partitive (some of); Lat lative (to); Per perlative (through); Add additive (to);
    Spl superlative case (onto the top of); Sbe subelative (from under)`],
  Gender: ["Gender", "Masc masculine; Fem feminine; Neut neuter; Com common gender"],
  Animacy: ["Animacy", "Anim animate; Inan inanimate; Hum human; Nhum non-human"],
  NounClass: ["Class", NOUN_CLASSES.join(";")],
  Person: ["Person", `1 1st person (I, we); 2 2nd person (you); 3 3rd person (he, she, it, they);
    0 impersonal; 4 4th person`],
  Number: ["Number", `Sing singular (one); Plur plural (several); Dual dual (two); Tri trial (three);
    Pauc paucal (a few); Grpa greater paucal; Grpl greater plural; Inv inverse number;
    Count count plural; Ptan plural only (has no singular); Coll collective`],
  Clusivity: ["Clusivity", "In inclusive (with you); Ex exclusive (without you)"],
  Definite: ["Definiteness", `Def definite (the); Ind indefinite (a); Spec specific; Cons construct state;
    Com complex definiteness; 2 with “you” as object`],
  Deixis: ["Distance", `Prox near; Med at a middle distance; Remt far; Nvis out of sight; Abv above;
    Even level; Bel below`],
  DeixisRef: ["Distance", "1 from the speaker; 2 from the hearer"],
  Polarity: ["Polarity", "Neg negative; Pos affirmative"],
  Polite: ["Politeness", "Form formal address; Infm informal address; Elev honorific; Humb humble"],
  ExtPos: ["Phrase", PHRASES.join(";")],
  Style: ["Style", `Arch archaic; Coll colloquial; Expr expressive; Form formal; Rare rare; Slng slang;
    Vrnc vernacular; Vulg vulgar`],
  Abbr: ["Spelling", "Yes abbreviation"],
  Typo: ["Spelling", "Yes misspelt"],
  Foreign: ["Origin", "Yes foreign word"],
};

export const FEATURES = new Map(
  Object.entries(TABLE).map(([name, [label, values]]) => [name, { label, values: terms(values) }]),
);

/** Whom a layered feature such as Number[psor] describes. */
export const LAYERS = terms(`psor owner; psed thing owned; subj subject; obj object;
  abs absolutive argument; erg ergative argument; dat dative argument`);
