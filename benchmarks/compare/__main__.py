"""Lemmata and its peers on one core: python -m benchmarks.compare CORPORA WORK

CORPORA holds raw/{commonvoice-en,hu,de,pt}.txt.xz, and train*, dev and test.conllu.xz in en-ewt,
hu-nerkor, de-gsd and pt-bosque. WORK keeps the models that are trained for the run, and gets
figures.json and plot.png.
"""

import argparse
import compileall
import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import chdir
from functools import partial
from itertools import accumulate
from pathlib import Path

from benchmarks.compare import interfaces, report, systems
from benchmarks.compare.systems import SLOW
from lemmata.formats.files import read_lines
from lemmata.formats.reader import read_corpus

CORPORA = {"en": "en-ewt", "hu": "hu-nerkor", "de": "de-gsd", "pt": "pt-bosque"}
RAW = {"en": "commonvoice-en"}  # where the raw text is not named after its language
UDPIPE, UDPIPE_ITERATIONS = "UDPipe 1", 20  # its own default
UNSEEN_WORDS = 60_000  # at most
LARGE_WORDS = 1_000_000
N_SENTENCES, N_PAGES, PAGE_SENTENCES = 150, 16, 25
EARLIER = "earlier release"
_COSTS = (" s", " ms", "MB")  # how the figures end of which less is better

Run = tuple[str, str]  # a system and a language
Row = dict[str, float]


def set_up(language: str, corpora: Path, work: Path, names: list[str], iterations: int) -> None:
    """Write a language's inputs, and train those of the named systems that are not bundled."""
    corpus = corpora / CORPORA[language]
    train = next(corpus.glob("train*"))
    if UDPIPE in names and not (work / f"{language}.udpipe").exists():
        systems.train_udpipe(train, work / f"{language}.udpipe", iterations)
    if "hmm" in names and not (hmm := work / f"hmm-{language}").exists():
        options = ["--engine", "hmm", "--language", language, "--train", train, "--out", hmm]
        subprocess.run([*interfaces.LEMMATA, "train", *options], check=True)

    test = list(read_corpus([corpus / "test.conllu.xz"]))
    gold = [(s.forms, [(lemma, tag.upos) for lemma, tag in s.analyses]) for s in test]
    texts = [sentence.text() for sentence in test]
    dev = list(read_corpus([corpus / "dev.conllu.xz"]))
    sizes = accumulate(len(sentence.forms) for sentence in (*test, *dev))
    unseen = [s.text() for s, n in zip((*test, *dev), sizes, strict=True) if n <= UNSEEN_WORDS]
    inputs = {
        "sentences": [s.text() for s in dev if 18 <= len(s.forms) <= 22][:N_SENTENCES],
        "pages": [" ".join(texts[n * PAGE_SENTENCES :][:PAGE_SENTENCES]) for n in range(N_PAGES)],
    }
    lines, n_words = [], 0
    for _, line in read_lines(corpora / "raw" / f"{RAW.get(language, language)}.txt.xz"):
        if n_words < LARGE_WORDS:
            lines.append(line)
            n_words += len(line.split()) * 1.17  # with the punctuation
    for name, content in {
        f"{language}-gold.json": json.dumps(gold),
        f"{language}.json": json.dumps(inputs),
        f"{language}-unseen.txt": "\n".join(unseen),
        f"{language}.txt": "".join(lines),
        f"{language}-part.txt": "".join(lines[: len(lines) // 20]),
        f"{language}-page.txt": inputs["pages"][0],
        f"{language}-sentence.txt": inputs["sentences"][0],
    }.items():
        (work / name).write_text(content, "utf-8")


def library(name: str, language: str, work: Path, *task: object) -> Row:
    """Run one of `library.py`'s tasks for a system, in a process of its own."""
    command = [sys.executable, "-m", "benchmarks.compare.library", name, language, work, *task]
    start = time.perf_counter()
    with interfaces.pinned(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        started = {"start s": time.perf_counter() - start}
        return json.loads(process.stdout.read()) | started


def in_turns(measures: Mapping[Run, Callable[[], Row]], n_rounds: int) -> dict[Run, Row]:
    """Return each run's best figures. They take turns, so that a slow minute favours none."""
    rounds = [{run: measure() for run, measure in measures.items()} for _ in range(n_rounds)]
    return {
        run: {
            figure: (min if figure.endswith(_COSTS) else max)(own[run][figure] for own in rounds)
            for figure in rounds[0][run]
        }
        for run in measures
    }


def libraries(runs: list[Run], work: Path, seconds: float, n_rounds: int) -> dict[Run, Row]:
    """Measure the systems as libraries."""
    rows = {
        run: library(*run, work, "large", seconds / 5 if run[0] in SLOW else seconds)
        for run in runs
    }
    for task in ("unseen", "small"):
        measures = {run: partial(library, *run, work, task) for run in runs}
        for run, found in in_turns(measures, n_rounds).items():
            rows[run] |= found | {"start s": min(found["start s"], rows[run]["start s"])}
    return rows


def services(engine: str, language: str, work: Path) -> Row:
    """Measure one engine through the command and through the server."""
    model = systems.model_of(engine, language, work)
    options = ["--model", model, "--engine", engine]
    large = work / f"{language}{'-part' * (engine in SLOW)}.txt"
    text = large.read_text("utf-8")
    http = interfaces.http(model, engine, {}, text[:2_000_000])
    sentence, page = (work / f"{language}-{size}.txt" for size in ("sentence", "page"))
    figures = {
        "CLI sentence s": interfaces.command_line(options, sentence)["seconds"],
        "CLI page": interfaces.command_line(options, page)["words/s"],
        "CLI large": interfaces.command_line(options, large)["words/s"],
        "HTTP large": http["large"],
    }
    if engine == "hybrid" and len(interfaces.CORES) > 1:
        figures["CLI large, 2 cores"] = interfaces.command_line(options, large, 2)["words/s"]
        pieces = [text[at : at + 20_000] for at in range(0, 2_000_000, 20_000)]
        for n in (1, 2):
            figures[f"8 clients, workers={n}"] = interfaces.http_in_parallel(model, pieces, n)
    return figures


def one_client(checkout: Path, engine: str, language: str, work: Path) -> Row:
    """Measure a checkout's new server on sentences, and then on pages."""
    inputs = json.loads((work / f"{language}.json").read_text("utf-8"))
    with chdir(checkout):
        http = interfaces.http(systems.model_of(engine, language, work), engine, inputs, "")
    return {"HTTP sentences/s": http["sentences"], "HTTP page": http["pages"]}


def opennmt(corpus: Path, work: Path) -> dict[str, Row]:
    """Time `seq2seq` against `onmt_translate`."""
    given = [corpus / "train.conllu.xz", corpus / "test.conllu.xz", work / "opennmt"]
    command = [sys.executable, "-m", "benchmarks.compare.opennmt", *given]
    return json.loads(interfaces.pinned(command, stdout=subprocess.PIPE).communicate()[0])


def main() -> None:
    """Measure the systems that the command line asks for, and report."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--languages", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--seconds", type=float, default=20, help="at most, for the large text")
    parser.add_argument("--rounds", type=int, default=5, help="of which the best counts")
    parser.add_argument(
        "--udpipe-iterations",
        type=int,
        default=1,
        help=f"with fewer than its default of {UDPIPE_ITERATIONS}, only its speed is reported",
    )
    parser.add_argument(
        "--skip", nargs="+", default=[], choices=[*systems.ENGINES, *systems.PEERS, "OpenNMT"]
    )
    parser.add_argument(
        "--services",
        nargs="*",
        default=systems.ENGINES,
        choices=systems.ENGINES,
        help="the engines to measure through the command and the server too",
    )
    parser.add_argument(
        "--earlier", type=Path, help="a checkout of an earlier release, whose server is timed too"
    )
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    for checkout in filter(None, (Path.cwd(), arguments.earlier)):
        compileall.compile_dir(checkout / "lemmata", quiet=1)  # as pip has done for the peers

    runs: list[Run] = []
    for language in arguments.languages:
        peers = [name for name, languages in systems.PEERS.items() if language in languages]
        names = [name for name in (*systems.ENGINES, *peers) if name not in arguments.skip]
        set_up(language, arguments.corpora, work, names, arguments.udpipe_iterations)
        runs += [(name, language) for name in names]
    rows = libraries(runs, work, arguments.seconds, arguments.rounds)
    clients = {}
    for name, language in runs:
        if name == UDPIPE and arguments.udpipe_iterations < UDPIPE_ITERATIONS:
            del rows[name, language]["lemma"], rows[name, language]["UPOS"]
        if name in arguments.services:
            rows[name, language] |= services(name, language, work)
            clients[name, language] = partial(one_client, Path.cwd(), name, language, work)
        if arguments.earlier and (arguments.earlier / "lemmata/models" / language).exists():
            earlier = partial(one_client, arguments.earlier, "hybrid", language, work)
            clients[EARLIER, language] = earlier
    figures: dict[str, dict[str, Row]] = {language: {} for language in arguments.languages}
    for (name, language), row in [*rows.items(), *in_turns(clients, arguments.rounds).items()]:
        figures[language].setdefault(name, {}).update(row)
    if "hu" in figures and "OpenNMT" not in arguments.skip:
        figures["hu"] |= opennmt(arguments.corpora / CORPORA["hu"], work)
    (work / "figures.json").write_text(json.dumps(figures, indent=1))
    report.plot(figures, work / "plot.png")
    for columns in (
        ["lemma", "UPOS", "start s", "unseen MB", "MB", "sentence ms", "page", "unseen", "large"],
        ["CLI sentence s", "CLI page", "CLI large", "HTTP sentences/s", "HTTP page", "HTTP large"],
        ["CLI large, 2 cores", "8 clients, workers=1", "8 clients, workers=2"],
    ):
        print(report.table(figures, columns))


if __name__ == "__main__":
    main()
