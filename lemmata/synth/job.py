"""The driver of `lemmata synth`.

The driver finds the sentences and filters them in the order of the input, and workers label what
is left. Shard n depends only on blocks 0 to n, so no order of events changes its bytes.
"""

import gzip
import hashlib
import json
import pickle
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from distributed import Client, Future

from lemmata import __version__
from lemmata.auto import AUTO
from lemmata.errors import InputError
from lemmata.formats.documents import DocumentReader
from lemmata.formats.files import read_lines
from lemmata.formats.synthetic import MANIFEST_NAME
from lemmata.loading import load
from lemmata.model.folder import CARD_NAME, ModelFolder
from lemmata.progress import progress_bar
from lemmata.runtime.parallel import ahead
from lemmata.synth import worker
from lemmata.synth.blocks import blocks, survey
from lemmata.synth.cluster import connect, installed
from lemmata.synth.filtering import SentenceFilter, excluded_keys, keys
from lemmata.synth.settings import SynthSettings
from lemmata.text.segmenter import Segment
from lemmata.workspace import claim, write_atomically

FORMAT = 1
_TASKS_PER_THREAD = 2  # in flight

_WORD_LINE = re.compile(rb"\n\d+\t")


@dataclass(frozen=True)
class Job:
    """What `lemmata synth` is asked to do."""

    raw: Sequence[Path]
    teacher: str
    out: Path
    settings: SynthSettings
    engine: str | None = None
    analyser: Path | None = None
    exclude: Sequence[Path] = ()
    encoding: str = "utf-8"
    table_encoding: str = "utf-8"
    field: str | None = None


def synthesize(
    job: Job, scheduler: str | None = None, workers: int | None = None, device: str = "auto"
) -> dict[str, Any]:
    """Run the job, or the rest of it, and return the manifest."""
    # Loaded here too, so that a bad model or table is reported before any worker starts.
    if job.teacher == AUTO:
        raise InputError("a teacher is one model: name it instead of auto")
    analyzer = load(
        job.teacher,
        job.engine,
        "cpu",
        threads=1,
        analyser=job.analyser,
        encoding=job.table_encoding,
    )
    files = _teacher_files(job)
    reader = DocumentReader(None, job.field, job.encoding, job.settings.layout)
    inputs = survey(job.raw, job.out, reader)
    excluded = excluded_keys(job.exclude, analyzer.segmenter, reader)
    identity = {
        "version": __version__,
        "teacher": {
            "engine": analyzer.engine,
            "files": {name: _sha256(data) for name, data in files.items()},
        },
        "inputs": [file.sha256 for file in inputs],
        "exclusions": _sha256(b"".join(sorted(excluded))),
        "settings": asdict(job.settings),
    }
    name = f"lemmata-{_sha256(f'{identity} {job.out.resolve()}'.encode())}"

    with claim(job.out, identity), closing(SentenceFilter(excluded)) as seen:
        paths = [file.path for file in inputs]
        found = blocks(paths, reader, job.settings.shard_chars, analyzer.segmenter)
        shards, total = [], sum(file.characters for file in inputs)
        with (
            connect(scheduler, workers) as client,
            installed(client, worker.Teacher(name, files, analyzer.engine, device), name),
            progress_bar(total, "char") as progress,
        ):
            for size, shard in _shards(client, job, name, found, seen):
                shards.append(shard)
                progress.update(min(size, total - progress.n))
            progress.update(total - progress.n)  # white space is in no sentence

        counts = Counter(seen.counts)
        for key in ("sentences", "words"):
            counts[key] = sum(shard[key] for shard in shards)
        counts["unsure"] = seen.n_admitted - counts["sentences"]
        manifest = {
            "format": FORMAT,
            "teacher": {"name": analyzer.model, "engine": analyzer.engine}
            | analyzer.card.model_dump(include={"language", "licence", "credits", "files"}),
            "inputs": [file._asdict() | {"path": str(file.path)} for file in inputs],
            "settings": asdict(job.settings)
            | {
                "analyser": job.analyser and str(job.analyser),
                "exclude": list(map(str, job.exclude)),
            },
            "counts": dict(counts),
            "shards": shards,
        }
        write_atomically(job.out / MANIFEST_NAME, json.dumps(manifest, indent=1).encode())
    return manifest


def _shards(
    client: Client, job: Job, teacher: str, found: Iterable[list[Segment]], seen: SentenceFilter
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each block's size and its shard's record, once the shard is on disk."""

    def window() -> int:
        return _TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))

    def submitted() -> Iterator[tuple[int, Path, Future[bytes] | None]]:
        for index, block in enumerate(found):
            # A finished shard's sentences go through the filter too, which must remember them.
            fresh = [segment for segment in block if seen.admits(keys(segment.text))]
            path = job.out / f"{index:06}.conllu.gz"
            labelled = None
            if not path.exists():
                arguments = (pickle.dumps(fresh), teacher, index, job.settings.min_confidence)
                labelled = client.submit(worker.label, *arguments, pure=False)
            yield sum(len(segment.text) + 1 for segment in block), path, labelled

    for size, path, labelled in ahead(submitted(), window):
        if labelled is not None:
            write_atomically(path, labelled.result())
        yield size, _record(path)


def _record(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    try:
        text = gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path} is damaged: delete it, and the same command remakes it") from None
    n_sentences = text.count(b"\n\n")
    n_words = len(_WORD_LINE.findall(text))
    return {"name": path.name, "sentences": n_sentences, "words": n_words, "sha256": _sha256(data)}


def _teacher_files(job: Job) -> dict[str, bytes]:
    folder = ModelFolder.open(job.teacher)
    files = {name: folder.read(name) for name in folder.card.files}
    files[CARD_NAME] = (folder.path / CARD_NAME).read_bytes()
    if job.analyser:
        lines = read_lines(job.analyser, encoding=job.table_encoding)
        files[worker.ANALYSER_NAME] = "".join(line for _, line in lines).encode()
    return files


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
