"""Memory and speed of `lemmata analyze` on JSONL records, beside the library's `pipe`.

    python benchmarks/records.py TEXT [--records 1000000] [--model de] [--engine crf]

The records are TEXT's lines, over and over. Both sides get one thread. The speed is in CPU time and
includes loading, and the peak memory is the process's own.
"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from lemmata.formats.files import read_lines

LIBRARY = """
import sys, lemmata
analyzer = lemmata.load(sys.argv[2], sys.argv[3] or None, "cpu", threads=1)
texts = (line.rstrip("\\n") for line in open(sys.argv[1], encoding="utf-8"))
print(sum(len(s.words) for document in analyzer.pipe(texts) for s in document.sentences))
"""


def measure(*arguments: str) -> tuple[bytes, float, float]:
    """Run Python, and return its output, its CPU seconds and its peak memory in MB."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("a run failed")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return output, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    """Print a line for a tenth of the records, and one for all of them."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--model", default="de")
    parser.add_argument("--engine", default="")
    options = parser.parse_args()
    lines = [line.strip() for _, line in read_lines(options.text)]
    command = ["-m", "lemmata", "analyze", "--to=jsonl", "--output", os.devnull, "--threads=1"]
    command += ["--device=cpu", "--model", options.model]
    command += ["--engine", options.engine] if options.engine else []
    for n_records in (options.records // 10, options.records):
        with TemporaryDirectory() as folder:
            texts, records = f"{folder}/texts.txt", f"{folder}/records.jsonl"
            with open(texts, "w", encoding="utf-8") as plain, open(records, "w") as jsonl:
                for number, line in enumerate(islice(cycle(lines), n_records)):
                    print(line, file=plain)
                    print(json.dumps({"id": number, "user": "anna", "text": line}), file=jsonl)
            n_words, library, _ = measure("-c", LIBRARY, texts, options.model, options.engine)
            _, seconds, peak = measure(*command, records)
        print(
            f"{n_records:,} records: {int(n_words) / seconds:,.0f} words/s, "
            f"{library / seconds:.0%} of the library's; peak {peak:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
