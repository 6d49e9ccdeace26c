"""The CUDA path. Each test runs on torch's CPU device, and on a GPU if there is one."""

import logging
import os
import re
from itertools import count
from unittest.mock import Mock

import pytest
import torch
import toy
from conftest import running_server
from onmt.models import NMTModel

import lemmata
from lemmata import loading
from lemmata.crf.network import CrfNetwork
from lemmata.nmt import settings
from lemmata.nmt.network import Seq2SeqNetwork
from lemmata.runtime import hardware, torch_runner
from lemmata.runtime.runner import BatchTooLargeError

SENTENCES = [[word[0] for word in words] for words in toy.hungarian(12, 7)]
SENTENCES += [["„", "A", "zongora", "lát", "kalapot", "”", "."]] * 4
SERVER = """
from lemmata.cli.main import main
from lemmata.runtime.hardware import Hardware
Hardware.has_gpu, Hardware.torch_device = lambda _: True, "cpu"
main()
"""


def analyses(analyzer):
    return [(w.lemma, w.upos, w.xpos) for w in analyzer.analyze_tokens(SENTENCES).words]


@pytest.fixture(params=["crf", "grounded", "free"])
def load(request, crf_model, seq2seq_model):
    model = crf_model if request.param == "crf" else seq2seq_model
    decoding = "free" if request.param == "free" else "grounded"
    return lambda device: lemmata.load(model, device=device, decoding=decoding)


def limit_memory(monkeypatch, n_rows):
    """Returns the rows and the precision of each call that fits."""
    calls = []

    def limited(method, rows_of):
        def call(network, *inputs):
            if rows_of(*inputs) > n_rows:
                raise torch.OutOfMemoryError
            calls.append((rows_of(*inputs), next(network.parameters()).dtype))
            return method(network, *inputs)

        return call

    for network, name in ((CrfNetwork, "embed"), (Seq2SeqNetwork, "encode")):
        method = limited(getattr(network, name), lambda *inputs: len(inputs[-1]))
        monkeypatch.setattr(network, name, method)
    return calls


def test_half_precision_agrees_with_the_cpu(gpu, load):
    assert analyses(load("cuda")) == analyses(load("cpu"))


def test_a_bundled_hybrid_runs_there(gpu):
    words = lemmata.load("hu", device="cuda").analyze("Hangot hallott, de a vár nem vár.").words
    assert [word.lemma for word in words[:2]] == ["hang", "hall"]


def test_running_out_of_memory_halves_the_batch_and_loses_nothing(gpu, load, monkeypatch):
    expected = analyses(load("cpu"))
    calls = limit_memory(monkeypatch, 5)
    assert analyses(load("cuda")) == expected
    assert max(calls) == (4, torch.float16)


def test_no_memory_at_all_is_an_error_that_passes(gpu, load):
    analyzer = load("cuda")
    with pytest.MonkeyPatch.context() as patch:
        limit_memory(patch, 0)
        with pytest.raises(lemmata.SetupError, match="out of memory, even for a batch of one"):
            analyses(analyzer)
    assert analyses(analyzer) == analyses(load("cpu"))


def test_a_halved_batch_grows_again(gpu, monkeypatch):
    monkeypatch.setattr(torch_runner, "_CALLS_TO_GROW", 2)
    network = torch.nn.Module()
    network.fits, network.fails = lambda: (), Mock(side_effect=torch.OutOfMemoryError)
    runner = torch_runner.TorchRunner(network, gpu)
    full = runner.batch_size
    for _ in range(2):
        with pytest.raises(BatchTooLargeError):
            runner.run("fails")
    sizes = [runner.run("fits") or full // runner.batch_size for _ in range(20)]
    assert sizes == [4, 2, 2, 2, 2] + [1] * 15


@pytest.mark.parametrize(
    ("error", "problem"),
    [
        (torch.AcceleratorError("an illegal memory access\nmore"), r"failed \(an illegal .*ss\)"),
        (RuntimeError("cuDNN error: CUDNN_STATUS_EXECUTION_FAILED"), "GPU failed"),
        (torch.AcceleratorError("CUDA error: out of memory"), "GPU is out of memory"),
    ],
)
def test_errors_of_the_gpu_get_one_line(
    gpu, crf_model, cli, data, tmp_path, monkeypatch, error, problem
):
    analyzer = lemmata.load(crf_model, device="cuda")
    monkeypatch.setattr(CrfNetwork, "read", Mock(side_effect=error))
    with pytest.raises(lemmata.SetupError, match=problem):
        analyses(analyzer)
    options = ["--engine", "crf", "--language", "hu", "--train", data / "dev.conllu"]
    assert re.search(problem, cli("train", *options, "--out", tmp_path / "m").refusal())


def test_a_batch_that_opennmt_skips_stops_the_training(cli, data, tmp_path, monkeypatch):
    forward, calls = NMTModel.forward, count()

    def failing(*arguments, **options):
        if next(calls) == 3:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
        return forward(*arguments, **options)

    monkeypatch.setattr(NMTModel, "forward", failing)
    options = ["--recipe", data / "tiny.toml", "--train", data / "dev.conllu", "--threads", 1]
    assert "out of memory" in cli("train", *options, "--out", tmp_path / "m").refusal()
    assert not [*tmp_path.glob("m"), *tmp_path.rglob("*.pt")]


def test_a_gpu_that_torch_cannot_run_on_is_not_taken(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(hardware, "may_have_cuda", lambda: True)
    monkeypatch.setattr(hardware, "_cuda_works", hardware._cuda_works.__wrapped__)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", Mock(side_effect=torch.AcceleratorError("no kernel image")))
    assert not hardware.Hardware("auto").uses_cuda
    assert os.environ["TORCH_DISABLE_NATIVE_JIT"] == "1"
    with pytest.raises(lemmata.SetupError, match="no CUDA GPU that works"):
        hardware.Hardware("cuda")


def test_auto_takes_it_for_a_large_network_alone(
    gpu, seq2seq_model, crf_model, hmm_model, monkeypatch, caplog
):
    monkeypatch.setattr(loading, "may_have_cuda", lambda: True)
    monkeypatch.setattr(logging.getLogger("lemmata"), "propagate", True)
    caplog.set_level(logging.INFO, "lemmata")
    assert lemmata.load(seq2seq_model).device == "cpu"
    assert [preset.is_large for preset in settings.PRESETS.values()] == [True, False]
    monkeypatch.setattr(settings, "_LARGE", 1)
    devices = [lemmata.load(model).device for model in (seq2seq_model, crf_model, hmm_model)]
    assert devices == ["cuda", "cpu", "cpu"]
    assert {"tiny seq2seq runs on cpu", "tiny seq2seq runs on cuda"} <= set(caplog.messages)


def test_a_request_through_the_server(gpu, seq2seq_model):
    program = ("-c", SERVER) if gpu == "cpu" else ("-m", "lemmata")
    options = ("--model", seq2seq_model, "--device=cuda")
    with running_server(*options, program=program) as (process, http):
        answer = http.post("/analyze", json={"tokens": SENTENCES}).json()
        assert any("ready on cuda" in line for line in process.stderr)
    words = [word for sentence in answer["sentences"] for word in sentence["words"]]
    expected = analyses(lemmata.load(seq2seq_model, device="cpu"))
    assert [(word["lemma"], word["upos"], word["xpos"]) for word in words] == expected
