"""Conjugates German verbs: weak ones by rule, strong ones from their principal parts."""

import re
from pathlib import Path

PERSONS = [(person, number) for number in ("Sing", "Plur") for person in "123"]
INSEPARABLE = "be emp ent er ge miss ver zer hinter wider über unter".split()
SEPARABLE = (
    "ab an auf aus bei dar durch ein fest fort heraus her hin hinzu los mit nach statt teil um "
    "vor weg weiter wieder zu zurück zusammen"
).split()
# The present in the order of PERSONS, the past, the past subjunctive and the participle.
IRREGULAR = {
    "sein": "bin bist ist sind seid sind war wäre gewesen",
    "haben": "habe hast hat haben habt haben hatte hätte gehabt",
    "werden": "werde wirst wird werden werdet werden wurde würde geworden",
    "wissen": "weiß weißt weiß wissen wisst wissen wusste wüsste gewusst",
    "dürfen": "darf darfst darf dürfen dürft dürfen durfte dürfte gedurft",
    "können": "kann kannst kann können könnt können konnte könnte gekonnt",
    "mögen": "mag magst mag mögen mögt mögen mochte möchte gemocht",
    "müssen": "muss musst muss müssen müsst müssen musste müsste gemusst",
    "sollen": "soll sollst soll sollen sollt sollen sollte sollte gesollt",
    "wollen": "will willst will wollen wollt wollen wollte wollte gewollt",
}
_LINES = (Path(__file__).parent / "strong_verbs.txt").read_text("utf-8").splitlines()
STRONG = {parts[0]: parts[1:] for parts in map(str.split, _LINES[1:])}
_PREFIXES = re.compile(f"({'|'.join(SEPARABLE)})?({'|'.join(INSEPARABLE)})?")
_NEEDS_E = re.compile(r"([dt]|[^aeiouäöülrhmn][mn]|ch[mn])$")

Slot = tuple[str, str, str]  # Pres, Past, Sub or Imp, with person and number; or Inf, Zu or Part


def _ended(stem: str, ending: str) -> str:
    if stem.endswith("e"):
        return stem + ending.removeprefix("e")
    if ending[:1] in ("s", "t") and _NEEDS_E.search(stem):
        return f"{stem}e{ending}"
    return stem + (ending[1:] if ending == "st" and stem[-1] in "sßzx" else ending)


def _split(verb: str) -> tuple[str, str, str]:
    """Split a verb into its separable prefix, its inseparable one, and the rest."""
    for at in range(len(verb) - 2):
        if verb[at:] in STRONG | IRREGULAR and (found := _PREFIXES.fullmatch(verb[:at])):
            return found[1] or "", found[2] or "", verb[at:]
    particles = (p for p in SEPARABLE if verb.startswith(p) and len(verb) > len(p) + 4)
    particle = max(particles, key=len, default="")
    rest = verb[len(particle) :]
    prefix = next((p for p in INSEPARABLE if rest.startswith(p) and len(rest) > len(p) + 4), "")
    return particle, prefix, rest[len(prefix) :]


def conjugate(verb: str) -> dict[Slot, str]:
    """Return every form of a verb. A separable prefix stays on, as in a subordinate clause."""
    particle, prefix, base = _split(verb)
    stem = base.removesuffix("n").removesuffix("e")
    first = re.sub("el$", "l", stem) + "e"
    present = [first, _ended(stem, "st"), _ended(stem, "t"), base, _ended(stem, "t"), base]
    order = first
    if base in IRREGULAR:
        *present, past, subjunctive, participle = IRREGULAR[base].split()
    elif base in STRONG:
        third, past, subjunctive, participle = STRONG[base]
        order = first if _NEEDS_E.search(stem) else stem
        if third != "-":
            changed = third if stem.endswith("t") else third.removesuffix("t")
            present[1:3] = changed + ("t" if changed[-1] in "sßz" else "st"), third
            order = changed if "i" in changed and "i" not in stem else order
    else:
        past = subjunctive = _ended(stem, "te")
        participle = ("" if base.endswith("ieren") else "ge") + _ended(stem, "t")
    if prefix and not base.startswith("gewinn"):
        participle = participle.removeprefix("ge")

    forms: dict[Slot, str] = {("Inf", "", ""): base, ("Part", "", ""): participle}
    for at, (who, ending) in enumerate(zip(PERSONS, ["", "st", "", "en", "t", "en"], strict=True)):
        forms["Pres", *who] = present[at]
        forms["Past", *who] = _ended(past, ending)
        if subjunctive != past:
            forms["Sub", *who] = _ended(subjunctive, ending)
    if not particle and base not in IRREGULAR:
        forms |= {("Imp", "2", "Sing"): order, ("Imp", "2", "Plur"): present[4]}
    forms = {slot: particle + prefix + form for slot, form in forms.items()}
    return forms | ({("Zu", "", ""): f"{particle}zu{prefix}{base}"} if particle else {})


def features(slot: Slot) -> dict[str, str]:
    """Return the UD features of a slot in the conjugation."""
    kind, person, number = slot
    if not person:
        return {"VerbForm": "Part" if kind == "Part" else "Inf"}
    moods = {"Sub": {"Mood": "Sub", "Tense": "Past"}, "Imp": {"Mood": "Imp"}}
    mood = moods.get(kind, {"Mood": "Ind", "Tense": kind})
    return mood | {"Number": number, "Person": person, "VerbForm": "Fin"}
