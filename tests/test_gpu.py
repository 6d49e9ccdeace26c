"""The CUDA path. Each test runs on torch's CPU device, and on a GPU if there is one."""

import logging

import pytest
import torch
import toy
from conftest import running_server

import lemmata
from lemmata import loading
from lemmata.crf.network import CrfNetwork
from lemmata.nmt import settings
from lemmata.nmt.network import Seq2SeqNetwork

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

    for network, name in ((CrfNetwork, "restrict"), (Seq2SeqNetwork, "encode")):
        method = limited(getattr(network, name), lambda _, rows: len(rows))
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
