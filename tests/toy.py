"""Small made-up corpora in the styles of NerKor and Bosque."""

import random

NOUNS = "kutya ablak hang asztal ember madár alma torony patak kalap doboz barát".split()
VERBS = "lát hall vár kap hoz ad".split()
ADJECTIVES = "nagy piros okos magas".split()


def conllu(sentences):
    """A word is (form, lemma, upos, xpos, feats); a contraction is (form, [words])."""
    lines = []
    for sentence in sentences:
        number = 0
        for token in sentence:
            words = token[1] if len(token) == 2 else [token]
            if len(token) == 2:
                lines.append("\t".join([f"{number + 1}-{number + len(words)}", token[0], *"_" * 8]))
            for word in words:
                number += 1
                lines.append("\t".join([str(number), *word, *"____"]))
        lines.append("")
    return "\n".join(lines) + "\n"


def noun(lemma, case):
    stem = lemma[:-1] + "á" if lemma.endswith("a") else lemma
    form = {"Nom": lemma, "Acc": stem + ("t" if stem != lemma else "ot"), "Ine": stem + "ban"}[case]
    return form, lemma, "NOUN", f"[/N][{case}]", f"Case={case}|Number=Sing"


def hungarian(n_sentences, seed):
    """`vár` is both a verb and a noun, and only its neighbours tell which."""
    rng = random.Random(seed)
    article = ("a", "a", "DET", "[/Det|Art.Def]", "Definite=Def|PronType=Art")
    sentences = []
    for _ in range(n_sentences):
        adjective, verb = rng.choice(ADJECTIVES), rng.choice(VERBS)
        words = [("A", *article[1:])]
        if rng.random() < 0.4:
            words.append((adjective, adjective, "ADJ", "[/Adj][Nom]", "Case=Nom|Degree=Pos"))
        words.append(noun(rng.choice([*NOUNS, "vár", "vár"]), "Nom"))
        if rng.random() < 0.3:
            words.append(("nem", "nem", "ADV", "[/Adv]", "PronType=Neg"))
        if rng.random() < 0.4:
            words.append(("most", "most", "ADV", "[/Adv]", "_"))
        words.append((verb, verb, "VERB", "[/V][Prs.NDef.3Sg]", "Number=Sing|Person=3"))
        words.append(noun(rng.choice(NOUNS), "Acc"))
        if rng.random() < 0.5:
            words += [article, noun(rng.choice(NOUNS), "Ine")]
        sentences.append([*words, (".", ".", "PUNCT", "[Punct]", "_")])
    return sentences


def portuguese(n_sentences, seed):
    """`nos` is a pronoun before a verb and `em os` before a noun; `deste` is never a verb."""
    rng = random.Random(seed)

    def word(form, lemma, upos, feats="_"):
        return form, lemma, upos, "_", feats

    singular, plural = "Gender=Masc|Number=Sing", "Gender=Masc|Number=Plur"
    de, em = word("de", "de", "ADP"), word("em", "em", "ADP")
    sentences = []
    for _ in range(n_sentences):
        words = [word("Ela", "ela", "PRON", "Number=Sing|Person=3")]
        if rng.random() < 0.4:
            words.append(word("nos", "nós", "PRON", "Number=Plur|Person=1"))
        verb, ending = rng.choice(["esper", "cham", "lev"]), rng.choice(["a", "ou"])
        tense = "Pres" if ending == "a" else "Past"
        words.append(
            word(verb + ending, verb + "ar", "VERB", f"Mood=Ind|Number=Sing|Tense={tense}")
        )
        first, second = rng.sample(["livro", "parque", "carro", "teatro"], 2)
        if rng.random() < 0.5:
            words += [("nos", [em, word("os", "o", "DET", plural)])]
            words += [word(first + "s", first, "NOUN", plural)]
        else:
            words += [word("o", "o", "DET", singular), word(first, first, "NOUN", singular)]
        written, determiner = rng.choice([("do", "o"), ("deste", "este")])
        words += [(written, [de, word(determiner, determiner, "DET", singular)])]
        sentences.append([*words, word(second, second, "NOUN", singular), word(".", ".", "PUNCT")])
    return sentences
