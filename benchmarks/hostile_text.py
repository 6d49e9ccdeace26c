"""Seconds to segment text that traps regular expressions: python hostile_text.py MODEL"""

import sys
import time

import lemmata

UNITS = [".", ". ", "(", "( ", "a", "a.", "a-", "a@", "1.", "http://(", '" ', "\n", "a\u0301", "- "]

segmenter = lemmata.load(sys.argv[1]).segmenter
print(f"{'repeated':12}{'0.25 MB':>9}{'1 MB':>9}")
for unit in UNITS:
    times = []
    for size in (250_000, 1_000_000):
        start = time.perf_counter()
        segmenter.sentences(unit * (size // len(unit)))
        times.append(time.perf_counter() - start)
    print(f"{unit!a:12}{times[0]:9.2f}{times[1]:9.2f}")
