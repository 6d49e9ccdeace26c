"""Lists the reported faults that the bundled models still have: python cases.py CASES.jsonl

A case has `lang`, `text`, and `expect` with `lemmas`, `upos` or `feats`, which map forms to their
values. A form is a word's own, or that of the token that it is a part of.
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import lemmata
from lemmata.formats.normalization import normalize

FIELDS = {"lemmas": "lemma", "upos": "upos", "feats": "feats"}
load = cache(lemmata.load)


def suits(found: Any, wanted: Any) -> bool:
    """Tell whether a value is the wanted one. Features need only be among the word's."""
    if isinstance(found, dict):
        return wanted.items() <= found.items()
    return found == wanted


def checks(case: dict) -> Iterator[tuple[bool, str]]:
    """Yield whether each expectation of a case is met, and what was found."""
    text = case["text"]
    words = load(case["lang"]).analyze(text).words
    for key, field in FIELDS.items():
        for form, wanted in case["expect"].get(key, {}).items():
            found = [
                getattr(word, field)
                for word in words
                if normalize(form) in (normalize(word.form), normalize(text[word.start : word.end]))
            ]
            yield any(suits(value, wanted) for value in found), f"{form}: {found} for {wanted}"


results = []
for case in map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines()):
    results += (checked := list(checks(case)))
    if faults := [message for is_met, message in checked if not is_met]:
        print(case["id"], case["text"][:80], *faults, sep="\n  ")
print(f"{sum(is_met for is_met, _ in results)} of {len(results)} expectations are met")
