"""Processor seconds to segment text that traps regular expressions: python hostile_text.py MODEL

Time is linear if the second column is about four times the first. A sentence that is too long is
timed until it is refused.
"""

import sys
import time
from contextlib import suppress

import lemmata

UNITS = [
    *(".", ". ", ",", "(", "( ", "a", "a.", "ab.", "a-", "a'", "a@", "1.", "1a", "http://(", '" '),
    *("www.a/", "\n", " ", "a\u0301", "\u0301\u0316", "\xad", "- ", ":) ", "Wort\n", "Wort-\n"),
]

segmenter = lemmata.load(sys.argv[1]).segmenter.with_lexicon({"C++", "a.-a"})
print(f"{'repeated':16}{'0.25 MB':>9}{'1 MB':>9}")
for unit in UNITS:
    times = []
    for size in (250_000, 1_000_000):
        start = time.process_time()
        with suppress(lemmata.InputError):
            for _ in segmenter.text(unit * (size // len(unit))):
                pass
        times.append(time.process_time() - start)
    print(f"{unit!a:16}{times[0]:9.2f}{times[1]:9.2f}", flush=True)
