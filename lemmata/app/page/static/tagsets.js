// The corpora's own tags (XPOS) in plain words.
import { terms } from "./ud.js";

// German: the Stuttgart-Tübingen tag set, with the tags that EmpiriST adds for chat and the web.
const STTS = terms(`ADJA adjective before a noun; ADJD adjective as predicate or adverb; ADV adverb;
  APPR preposition; APPRART preposition with article; APPO postposition;
  APZR second part of a circumposition; ART article; CARD cardinal number; FM foreign word;
  ITJ interjection; KOUI conjunction before a zu-infinitive; KOUS subordinating conjunction;
  KON coordinating conjunction; KOKOM word of comparison; NN common noun; NE name;
  PDS demonstrative standing alone; PDAT demonstrative before a noun;
  PIS indefinite pronoun standing alone; PIAT indefinite pronoun before a noun;
  PIDAT indefinite pronoun beside a determiner; PPER personal pronoun; PPOSS possessive standing alone;
  PPOSAT possessive before a noun; PRELS relative pronoun standing alone;
  PRELAT relative pronoun before a noun; PRF reflexive pronoun; PWS question word standing alone;
  PWAT question word before a noun; PWAV question or relative adverb; PAV pronominal adverb;
  PROAV pronominal adverb; PTKZU zu before an infinitive; PTKNEG negation; PTKVZ separated verb particle;
  PTKANT answer particle; PTKA particle before an adjective or adverb; TRUNC first part of a compound;
  VVFIN finite main verb; VVIMP imperative of a main verb; VVINF infinitive of a main verb;
  VVIZU infinitive with zu inside; VVPP past participle of a main verb; VAFIN finite auxiliary;
  VAIMP imperative of an auxiliary; VAINF infinitive of an auxiliary;
  VAPP past participle of an auxiliary; VMFIN finite modal verb; VMINF infinitive of a modal verb;
  VMPP past participle of a modal verb; XY non-word; $, comma; $. sentence-final punctuation;
  $( other punctuation; ADR user name; AKW action word; ONO imitated sound; DM discourse marker;
  EMOASC emoticon; EMOIMG emoji; HST hashtag; URL web address; EML mail address;
  PTKIFG particle of degree or focus; PTKMA modal particle; PTKMWL particle in a fixed phrase;
  ADVART adverb with article; KOUSPPER conjunction with pronoun; PPERPPER two personal pronouns;
  VVPPER main verb with pronoun; VAPPER auxiliary with pronoun; VMPPER modal verb with pronoun`);

// English: the Penn Treebank's tags, with those that the English Web Treebank adds.
const PENN = terms(`CC coordinating conjunction; CD cardinal number; DT determiner;
  EX existential there; FW foreign word; IN preposition or subordinating conjunction; JJ adjective;
  JJR comparative adjective; JJS superlative adjective; LS list marker; MD modal verb;
  NN singular or mass noun; NNS plural noun; NNP singular name; NNPS plural name; PDT predeterminer;
  POS possessive ending; PRP personal pronoun; PRP$ possessive pronoun; RB adverb;
  RBR comparative adverb; RBS superlative adverb; RP verb particle; SYM symbol; TO the word to;
  UH interjection; VB base form of a verb; VBD past tense; VBG -ing form; VBN past participle;
  VBP present tense, not 3rd person singular; VBZ present tense, 3rd person singular; WDT wh-determiner;
  WP wh-pronoun; WP$ possessive wh-pronoun; WRB wh-adverb; ADD web or mail address; AFX affix;
  GW part of a split word; HYPH hyphen; NFP decorative punctuation; XX unintelligible; $ currency sign;
  # number sign; , comma; . sentence-final punctuation; : colon or dash; \`\` opening quotation mark;
  '' closing quotation mark; -LRB- opening bracket; -RRB- closing bracket`);

// Hungarian: the pieces of emMorph's tags, in lower case, since the corpora's case varies.
const EMMORPH = terms(`n noun; v verb; adj adjective; adv adverb; num numeral; det determiner;
  art article; pro pronoun; post postposition; prep preposition; prev verb prefix; cnj conjunction;
  qptcl question particle; inj-utt interjection; x other; punct punctuation; hyph hyphen; dash dash;
  slash slash; cmpdpfx first part of a compound; abbr abbreviation; acron acronym; acronx acronym;
  ltr letter; unit unit; digit in digits; roman in Roman numerals; attr before a noun;
  pred as predicate; adjmod modifying an adjective; int interrogative; rel relative; q quantifier;
  def definite; ndef indefinite; supl superlative; comp comparative; design singling out;
  pl plural; fam family; poss possessed; anp belonging to; 1 1st person; 2 2nd person; 3 3rd person;
  1sg 1st person singular; 2sg 2nd person singular; 3sg 3rd person singular; 1pl 1st person plural;
  2pl 2nd person plural; 3pl 3rd person plural; 1sg›2 1st person singular with “you” as object;
  prs present; pst past; cond conditional; sbjv subjunctive or imperative; inf infinitive;
  nom nominative; n0 bare noun; acc accusative; dat dative; ins instrumental; ine inessive;
  ill illative; ela elative; ade adessive; all allative; abl ablative; supe superessive;
  subl sublative; del delative; ter terminative; transl translative; cau causal; ess essive;
  essfor formal essive; temp temporal; loc locative; com comitative; distr distributive;
  distrfrq every so often; adjz made an adjective; adjz_loc adjective of place;
  advz_locdistr all over; advptcp adverbial participle; advperfptcp adverbial past participle;
  impfptcp present participle; perfptcp past participle; perfptcp_subj past participle with a subject;
  futptcp future participle; modptcp participle of possibility; negmodptcp participle of impossibility;
  negptcp negative participle; aggreg as a group; caus causative; freq frequentative; mod potential;
  frac fraction; manner manner; mlt-iter so many times; ord ordinal; orddate day of the month;
  tmp_ante time before; tmp_loc time when`);
// Misspellings in the corpora, with what they stand for.
const MISSPELT = terms(`conj cnj; att attr; sub subl; nm nom; iii ill; ad adj; perfpcp perfptcp;
  perffptcp perfptcp; impftptcp impfptcp; sbj sbjv; s n`);
const STRAY = new Set(["guide", "l", "ú", "-", "38"]); // also in the corpora, and without a meaning

function explainPiece(piece) {
  const [code, ending] = piece.split(/[:=]/); // as in EssFor:ként, where 0 is no ending
  const term = EMMORPH.get(MISSPELT.get(code)?.term ?? code)?.term;
  if (!term || !ending) return term;
  if (code === "hyph") return EMMORPH.get(ending)?.term;
  return ending === "0" ? `${term} without an ending` : `${term} in -${ending}`;
}

function explainEmMorph(xpos) {
  // A postposition's tag has in parentheses what it goes with: [/Post|(Ins)].
  const pieces = xpos.toLowerCase().split(/[[\]/\\|.*]+_?|^_/).filter((p) => p && !STRAY.has(p));
  const meanings = pieces.map((piece) => {
    const meaning = explainPiece(piece.replace(/[()]/g, ""));
    return meaning && (piece.startsWith("(") ? `with ${meaning}` : meaning);
  });
  return meanings.includes(undefined) ? undefined : meanings.join(", ") || "no tag";
}

/** Say what an XPOS means in a language's usual tag set. Return undefined if it is not of it. */
export function explainXpos(xpos, language) {
  if (language === "hu") return explainEmMorph(xpos);
  return new Map([["de", STTS], ["en", PENN]]).get(language)?.get(xpos)?.term;
}
