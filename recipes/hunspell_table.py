"""Makes an analyser table from a word list: python hunspell_table.py hu_HU < words > table.tsv

Needs the `hunspell` program and its dictionary. The tags of hunspell-hu become emMorph's, as far
as the two agree. Other dictionaries give entries without tags.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict

CASES = {
    "NOM": "Nom", "ACC": "Acc", "DAT": "Dat", "INSTR": "Ins", "INE": "Ine", "SUE": "Supe",
    "SBL": "Subl", "ILL": "Ill", "ALL": "All", "ELA": "Ela", "DEL": "Del", "ABL": "Abl",
    "ADE": "Ade", "TRANS": "Transl", "CAUS/FIN": "Cau", "TERM": "Ter",
}  # fmt: skip
MOODS = {"PRES_INDIC": "Prs", "PAST_INDIC": "Pst", "PRES_COND": "Cond", "SUBJ/IMPER": "Sbjv"}
FINITE = re.compile(rf"({'|'.join(MOODS)})_(INDEF|DEF)_(SG|PL)_(\d)")
POSSESSED = re.compile(r"POSS_(SG|PL)_(\d)")
CATEGORIES = {"noun": "NOUN", "noun_prs": "PROPN", "adj": "ADJ", "vrb": "VERB", "adv": "ADV"}

Fields = list[tuple[str, str]]


def hunspell(option: str, dictionary: str, words: str) -> dict[str, list[str]]:
    """What hunspell prints for each word."""
    output = subprocess.run(
        ["hunspell", "-d", dictionary, "-i", "utf-8", option],
        input=words,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        check=True,
    ).stdout
    found = defaultdict(list)
    for line in output.splitlines():
        form, _, rest = line.partition(" ")
        if rest.strip():
            found[form].append(rest.strip())
    return found


def readings(analysis: str) -> list[Fields]:
    """A compound's last part may have several: `pa:szín ... pa:jelzést ( st:... | st:... )`."""
    ending = re.fullmatch(r"(.*) \( (.*) \)", analysis)
    texts = [f"{ending[1]} {last}" for last in ending[2].split(" | ")] if ending else [analysis]
    return [re.findall(r"(\w\w):(\S+)", text) for text in texts]


def lemmas(form: str, fields: Fields, stems: list[str]) -> list[str]:
    """The corpus keeps preverbs, compounds and derivations in the lemma; `st:` has none of them."""
    parts = [value for name, value in fields if name == "pa"][:-1]
    preverb = [value for name, value in fields if name == "sp"]
    base = "".join(parts + preverb + [value for name, value in fields if name == "st"][-1:])
    suffixes = last_part(fields)
    derived = [at for at, (name, value) in enumerate(suffixes) if is_derivation(name, value)]
    if not derived:
        return [base] if base else []
    if all(name != "is" for name, _ in suffixes[derived[-1] + 1 :]):
        return [form.lower()]
    return [stem for stem in stems if stem != base]


def last_part(fields: Fields) -> Fields:
    return fields[max((at for at, (name, _) in enumerate(fields) if name == "pa"), default=0) :]


def is_derivation(name: str, value: str) -> bool:
    return name == "ds" or value in ("i_PLACE/TIME_adj", "jÚ_PROPERTY_adj")


def tags(fields: Fields) -> str:
    category, inflection, plural = "", "", False
    for name, value in last_part(fields):
        if name == "po" or is_derivation(name, value):
            kind = value if name == "po" else value.rpartition("_")[2]
            category, inflection, plural = CATEGORIES.get(kind, ""), "", False
        elif finite := FINITE.fullmatch(value):
            mood, definite, number, person = finite.groups()
            conjugation = "Def" if definite == "DEF" else "NDef"
            inflection = f"[{MOODS[mood]}.{conjugation}.{person}{number.title()}]"
        elif name == "is" and value == "PLUR":
            inflection, plural = "[Pl][Nom]", True
        elif name == "is" and (owner := POSSESSED.fullmatch(value)):
            inflection = f"[{'Pl.' * plural}Poss.{owner[2]}{owner[1].title()}][Nom]"
        elif name == "is" and value in CASES:
            inflection = f"{inflection.removesuffix('[Nom]')}[{CASES[value]}]"
        elif name == "is":
            inflection = ""
    return f"{category} {inflection}".strip()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    dictionary = sys.argv[1]
    words = "".join(f"{word}\n" for word in sorted(set(sys.stdin.read().split())) if word.isalpha())
    stems = hunspell("-s", dictionary, words)
    for form, analyses in hunspell("-m", dictionary, words).items():
        entries = {
            (lemma, tags(fields) if dictionary.startswith("hu") else ""): None
            for analysis in analyses
            for fields in readings(analysis)
            for lemma in lemmas(form, fields, stems[form])
        }
        sys.stdout.writelines(f"{form}\t{lemma}\t{tag}\n" for lemma, tag in entries)


if __name__ == "__main__":
    main()
