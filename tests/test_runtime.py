"""The hardware, and ONNX Runtime: forks, telemetry and corrupt files."""

import hashlib
import io
import json
import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

from lemmata.runtime import hardware

V1 = {"cpu,cpuacct/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "n_cores"),
    [
        ("0::/", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        ("0::/", {"cpu.max": "9900000 100000\n"}, 64),
        ("0::/a/b", {"a/cpu.max": "150000 50000\n", "a/b/cpu.max": "800000 100000\n"}, 3),
        ("3:cpu,cpuacct:/docker/1f\n0::/", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "50000\n"}, 1),
        ("4:cpuset:/\n3:cpu,cpuacct:/", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}, 64),
        (None, {}, 64),
    ],
)
def test_usable_cores_follow_a_containers_quota(tmp_path, monkeypatch, groups, files, n_cores):
    for name, text in (files | ({"own": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(hardware, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(hardware, "_CGROUP_ROOT", tmp_path)
    assert hardware.usable_cores() == n_cores


def python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    return subprocess.check_output(command, text=True, env=environment, timeout=120).split()


FORKS = """
import os, signal, sys, lemmata
analyzer = lemmata.load(sys.argv[1], device="cpu", threads=2)
analyzer.analyze("A kutya lát.")
for text in ("", "A madár lát hangot."):
    if not os.fork():
        signal.alarm(60)
        print(*(word.lemma for word in analyzer.analyze(text).words[3:4]))
        sys.exit()
    print(os.wait()[1], flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_analyzes_and_exits(crf_model):
    assert python(FORKS, crf_model) == ["0", "hang", "0"]


def test_telemetry_is_turned_off_in_a_host_that_came_first():
    host = "import onnxruntime; onnxruntime.disable_telemetry_events = lambda: print('off')"
    assert python(f"{host}; import lemmata.runtime.onnx_runner") == ["off"]


def changed_arrays(change):
    def damage(data):
        np.savez(buffer := io.BytesIO(), **change(dict(np.load(io.BytesIO(data)))))
        return buffer.getvalue()

    return damage


DAMAGES = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "noise": lambda data: random.Random(1).randbytes(500),
}
CASES = {
    f"{name} {kind}": (name, damage)
    for name in ("crf/read.onnx", "crf/weights.npz", "seq2seq/step.onnx", "seq2seq/bpe.model")
    for kind, damage in DAMAGES.items()
} | {
    "shapes": ("seq2seq/weights.npz", changed_arrays(lambda x: {n: a[1:] for n, a in x.items()})),
    "missing": ("seq2seq/weights.npz", changed_arrays(lambda x: dict(list(x.items())[3:]))),
    "pickle": ("crf/weights.npz", changed_arrays(lambda x: {"a": np.array([{}])})),
    "another graph": ("crf/read.onnx", None),
}


@pytest.mark.parametrize("case", CASES)
def test_a_corrupt_file_with_a_matching_checksum_gets_one_line(
    cli, crf_model, seq2seq_model, tmp_path, case
):
    name, damage = CASES[case]
    model = shutil.copytree(crf_model if name.startswith("crf") else seq2seq_model, tmp_path / "m")
    data = (
        damage((model / name).read_bytes()) if damage else (model / "crf/embed.onnx").read_bytes()
    )
    (model / name).write_bytes(data)
    card = json.loads((model / "model.json").read_text())
    card["files"][name] = hashlib.sha256(data).hexdigest()
    (model / "model.json").write_text(json.dumps(card))
    refusal = cli("analyze", "--model", model, "--text", "A vár vár.").refusal()
    assert "damaged" in refusal
    assert name.split("/")[1] in refusal


@pytest.mark.parametrize(
    "name", ["corpus.json.xz", "dictionary.marisa", "labels.npz", "settings.json"]
)
@pytest.mark.parametrize("length", [0, 40])
def test_a_cut_file_of_the_lemmatizer_is_an_error(cli, hmm_model, tmp_path, name, length):
    model = shutil.copytree(hmm_model, tmp_path / "m")
    path = model / "lemmas" / name
    path.write_bytes(path.read_bytes()[:length])
    card = json.loads((model / "model.json").read_text())
    card["files"][f"lemmas/{name}"] = hashlib.sha256(path.read_bytes()).hexdigest()
    (model / "model.json").write_text(json.dumps(card))
    assert "damaged" in cli("analyze", "--model", model, "--text", "A vár vár.").refusal()


def test_a_pipe_in_place_of_a_file_is_an_error(cli, hmm_model, tmp_path):
    model = shutil.copytree(hmm_model, tmp_path / "m")
    (model / "lemmas/corpus.json.xz").unlink()
    os.mkfifo(model / "lemmas/corpus.json.xz")
    assert "regular file" in cli("analyze", "--model", model, "--text", "A vár vár.").refusal()
