import errno
import gzip
import json
import lzma
import os
import signal
import subprocess
import textwrap
import time

import pytest
import toy
from distributed import Client

from lemmata import load, workspace
from lemmata.cli.main import main
from lemmata.formats.documents import DocumentReader
from lemmata.formats.reader import read_corpus
from lemmata.synth.blocks import blocks
from lemmata.synth.filtering import excluded_keys, keys


def text_of(sentence):
    return " ".join(word[0] for word in sentence[:-1]) + "."


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def wait_for_shards(folder, n, process):
    while len(list(folder.glob("*.conllu.gz"))) < n:
        assert process.poll() is None
        time.sleep(0.01)


@pytest.fixture(scope="module")
def texts():
    return list(map(text_of, toy.hungarian(6000, 5)))


@pytest.fixture(scope="module")
def job(tmp_path_factory, texts, hmm_model, data):
    raw = tmp_path_factory.mktemp("raw")
    (raw / "a.txt").write_text("\n".join(texts[:5000]), "utf-8")
    (raw / "b.txt.xz").write_bytes(lzma.compress(" ".join(texts[5000:]).encode()))
    options = ["--teacher", hmm_model, "--exclude", data / "dev.conllu", "--shard-chars", 3000]
    return list(map(str, ["synth", raw, *options]))


@pytest.fixture(scope="module")
def unbroken(job, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    assert main([*job, "--out", str(out), "--workers", "1"]) == 0
    return out


@pytest.fixture
def cluster(spawn, tmp_path):
    """A scheduler and two workers, as separate programs on loopback."""
    quiet = {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    listen = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    file = ["--scheduler-file", tmp_path / "scheduler.json"]
    spawn("distributed.cli.dask_scheduler", *listen, *file, "--port", 0, **quiet)
    options = [*listen, *file, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    workers = [spawn("distributed.cli.dask_worker", *options, **quiet) for _ in range(2)]
    with Client(scheduler_file=str(file[1]), timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
        return client.scheduler.address, workers


def test_each_sentence_once_in_order_and_no_excluded_one(unbroken, texts):
    excluded = set(map(text_of, toy.hungarian(40, 2)))
    expected = [text for text in dict.fromkeys(texts) if text not in excluded]
    sentences = list(read_corpus([unbroken]))
    assert [sentence.text() for sentence in sentences] == expected
    manifest = json.loads((unbroken / "manifest.json").read_text())
    n_excluded = sum(text in excluded for text in texts)
    assert n_excluded > 0
    assert manifest["counts"] == {
        "found": len(texts),
        "excluded": n_excluded,
        "duplicates": len(texts) - n_excluded - len(expected),
        "unsure": 0,
        "sentences": len(expected),
        "words": sum(len(sentence.forms) for sentence in sentences),
    }
    assert len(manifest["shards"]) > 30
    assert manifest["teacher"]["engine"] == "hmm"


def test_a_kill_and_then_a_lost_worker_change_no_byte(spawn, cluster, job, unbroken, tmp_path):
    address, workers = cluster
    out = tmp_path / "out"
    command = ["lemmata", *job, "--out", out, "--scheduler", address]
    first = spawn(*command)
    wait_for_shards(out, 3, first)
    first.kill()
    first.wait()
    assert not (out / "manifest.json").exists()
    done = {path: path.stat().st_mtime_ns for path in out.glob("*.conllu.gz")}

    second = spawn(*command)
    wait_for_shards(out, len(done) + 2, second)
    workers[0].kill()
    assert second.wait(120) == 0
    assert contents(out) == contents(unbroken)
    assert {path: path.stat().st_mtime_ns for path in done} == done


def test_a_full_disk_loses_nothing(cli, cluster, job, unbroken, data, tmp_path, monkeypatch):
    out = tmp_path / "out"

    def fsync(_):
        if len(list(out.glob("*.conllu.gz"))) >= 4:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(workspace.os, "fsync", fsync)
        assert "No space left" in cli(*job, "--out", out, "--scheduler", cluster[0]).refusal()
    with Client(cluster[0]) as client:
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "lemmata" not in str(plugins)
    training = ["--language", "hu", "--train", data / "dev.conllu", "--out", tmp_path / "m"]
    assert "is unfinished" in cli("train", *training, "--synthetic", out).refusal()
    assert cli(*job, "--out", out, "--workers", 2).status == 0
    assert contents(out) == contents(unbroken)


def test_another_job_is_not_mixed_in(cli, job, unbroken, data, pt_model):
    before = contents(unbroken)
    for command, changed in [
        ([*job, "--min-confidence", 0.5], "settings"),
        ([*job, "--teacher", pt_model], "teacher"),
        ([*job, "--exclude", data / "train.conllu"], "exclusions"),
        (["synth", data / "tiny.toml", *job[2:]], "inputs"),
    ]:
        assert f"begun with other {changed}" in cli(*command, "--out", unbroken).refusal()
    assert contents(unbroken) == before


def test_a_seq2seq_teacher_and_min_confidence(cli, seq2seq_model, tmp_path):
    (tmp_path / "raw.txt").write_text("A kutya lát almát.\nA zümmögő lát almát.\n", "utf-8")
    options = ["--teacher", seq2seq_model, "--min-confidence", 0.97, "--workers", 1]
    assert "1 unsure" in cli("synth", tmp_path / "raw.txt", *options, "--out", tmp_path / "out").out
    shard = gzip.decompress((tmp_path / "out" / "000000.conllu.gz").read_bytes()).decode()
    assert "almát\talma\tNOUN" in shard
    assert "zümmögő" not in shard


@pytest.mark.parametrize(
    ("layout", "between"), [("paragraphs", " "), ("text", "\n"), ("lines", "\n")]
)
def test_blocks_cut_no_sentence(texts, hmm_model, tmp_path, layout, between):
    wrapped = [text.replace(" ", "\n", layout == "text") for text in texts]
    (tmp_path / "a").write_text(between.join(wrapped), "utf-8")
    segmenter = load(hmm_model).segmenter
    found = list(blocks([tmp_path / "a"], DocumentReader(layout=layout), 1000, segmenter))
    assert len(found) > 5
    assert [segment.text for block in found for segment in block] == wrapped


def test_a_corpus_is_excluded_under_any_name(hmm_model, tmp_path):
    (tmp_path / "test.txt").write_text("A_DET kutya_N ugat_V ._P\n", "utf-8")
    excluded = excluded_keys([tmp_path / "test.txt"], load(hmm_model).segmenter, DocumentReader())
    assert keys("A kutya ugat.").loose in excluded


def test_synth_reads_files_as_analyze_does_and_excludes_from_a_pipe(
    cli, hmm_model, texts, tmp_path
):
    unique = list(dict.fromkeys(texts))[:30]
    raw = tmp_path / "raw"
    raw.mkdir()
    wrapped = textwrap.fill(" ".join(unique[:20]), 25)
    assert "madár" in " ".join(unique[1:20:2])
    (raw / "a.txt").write_text(wrapped.replace("madár", "ma-\ndár"), "utf-8")
    (raw / "b.txt").write_text(cli("analyze", "--text", " ".join(unique[20:25])).out, "utf-8")
    (raw / "c.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in unique[25:]))
    reading, writing = os.pipe()
    os.write(writing, "\n".join(unique[::2]).encode())
    os.close(writing)
    options = ["--teacher", hmm_model, "--workers", 1, "--exclude", f"/dev/fd/{reading}"]
    assert "15 excluded" in cli("synth", raw, *options, "--out", tmp_path / "out").out
    os.close(reading)
    assert [sentence.text() for sentence in read_corpus([tmp_path / "out"])] == unique[1::2]


def test_ctrl_c_is_quiet(spawn, job, tmp_path):
    command = ["lemmata", *job, "--shard-chars", 300, "--out", tmp_path, "--workers", 1]
    process = spawn(*command, stderr=subprocess.PIPE, start_new_session=True)
    wait_for_shards(tmp_path, 2, process)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does, to the workers too
    assert "Traceback" not in process.stderr.read()
    assert process.wait() == 130
