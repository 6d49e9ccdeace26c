"""Lists the reported faults that the bundled models still have: python cases.py CASES.jsonl

A case has `lang`, `text`, and `expect` with `lemmas` or `upos`, which map forms to their values.
"""

import json
import sys
from functools import cache
from pathlib import Path

import lemmata
from lemmata.formats.normalization import normalize

load = cache(lemmata.load)
cases = map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines())
cases = [case for case in cases if case["expect"].keys() & {"lemmas", "upos"}]
n_right = 0
for case in cases:
    words = {normalize(word.form): word for word in load(case["lang"]).analyze(case["text"]).words}
    faults = [
        f"{form}: {found} for {wanted}"
        for key, field in (("lemmas", "lemma"), ("upos", "upos"))
        for form, wanted in case["expect"].get(key, {}).items()
        if (found := getattr(words.get(normalize(form)), field, None)) != wanted
    ]
    n_right += not faults
    if faults:
        print(case["id"], case["text"][:80], *faults, sep="\n  ")
print(f"{n_right} of {len(cases)} cases are right")
