"""Our network and search, against OpenNMT and against each other."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from onmt.inputters.inputter import dict_to_vocabs
from onmt.model_builder import build_base_model

import lemmata
from lemmata.bpe.vocabulary import BOS, EOS, PAD
from lemmata.corpus.gold import GoldCorpus
from lemmata.nmt.convert import engine_files, network_from_checkpoint
from lemmata.nmt.engine import GRAPH_FILES, WEIGHTS_FILE
from lemmata.nmt.epochs import Epochs
from lemmata.nmt.examples import Examples, learn_lines
from lemmata.nmt.search import Windows
from lemmata.nmt.settings import PRESETS
from lemmata.nmt.training import fit
from lemmata.runtime.onnx_runner import OnnxRunner
from lemmata.runtime.runner import Hardware
from lemmata.runtime.torch_runner import TorchRunner

SHAPES = {
    "paper": {"hidden_width": 32, "embedding_width": 24},
    "small": {"hidden_width": 32, "embedding_width": 32, "learning_rate": 0.01},
}


@pytest.fixture(scope="module", params=SHAPES)
def trained(request, data, tmp_path_factory):
    changes = SHAPES[request.param] | {"epochs": 3, "batch_size": 32, "bpe_pieces": 330}
    settings = PRESETS[request.param].model_copy(update=changes)
    corpus = GoldCorpus.read([data / "train.conllu"])
    examples = Examples(corpus, learn_lines(corpus, settings))
    folder = tmp_path_factory.mktemp("checkpoint")
    checkpoint = fit(Epochs(examples, settings, 1), None, Hardware("cpu", 1), folder)
    network = network_from_checkpoint(checkpoint, settings)
    files = engine_files(network, examples.lines.vocabulary)
    graphs = {part: files[name] for part, name in GRAPH_FILES.items()}
    return SimpleNamespace(
        checkpoint=checkpoint,
        network=network,
        torch=TorchRunner(network, "cpu"),
        int8=OnnxRunner(graphs, files[WEIGHTS_FILE], 1),
        sources=[source for source, _ in examples][:24],
        targets=[(*target, EOS) for _, target in examples][:24],
    )


def padded(rows):
    width = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (width - len(row))] for row in rows])


def scores(runner, sources, targets):
    found = Windows(runner, sources).score({i: [(target, 0.0)] for i, target in enumerate(targets)})
    return [decoded.log_probability for [decoded] in found]


@torch.no_grad()
def test_logits_equal_opennmts(trained):
    checkpoint = trained.checkpoint
    theirs = build_base_model(
        checkpoint["opt"], dict_to_vocabs(checkpoint["vocab"]), False, checkpoint
    )
    source, target = padded(trained.sources), padded([(BOS, *t) for t in trained.targets])
    lengths = torch.tensor(list(map(len, trained.sources)))
    outputs, _ = theirs.eval()(source[:, :, None], target[:, :, None], lengths)

    logits = []
    hook = trained.network.generator.register_forward_hook(lambda *call: logits.append(call[2]))
    memory, mask, state = trained.network.encode(source.t(), lengths)
    rows = torch.arange(len(source))
    for symbols in target.t()[:-1]:
        _, state = trained.network.step(symbols, rows, rows, memory, mask, state)
    hook.remove()
    expected = theirs.generator(outputs)
    torch.testing.assert_close(torch.stack(logits, dim=1), expected, atol=1e-4, rtol=1e-4)

    picked = expected.log_softmax(2).gather(2, target[:, 1:, None]).squeeze(2)
    totals = (picked * (target[:, 1:] != PAD)).sum(1).tolist()
    assert scores(trained.torch, trained.sources, trained.targets) == pytest.approx(
        totals, abs=1e-3
    )


def test_int8_is_close_to_float(trained):
    exact, rounded = (
        scores(r, trained.sources, trained.targets) for r in (trained.torch, trained.int8)
    )
    assert np.abs(np.subtract(exact, rounded)).mean() < 0.1


def test_int8_does_not_depend_on_the_batch(trained):
    together = scores(trained.int8, trained.sources, trained.targets)
    pairs = zip(trained.sources, trained.targets, strict=True)
    alone = [scores(trained.int8, [source], [target])[0] for source, target in pairs]
    assert alone == pytest.approx(together, abs=1e-4)


@torch.no_grad()
def test_a_beam_of_one_is_greedy(trained):
    found = Windows(trained.torch, trained.sources).decode(range(6), beam=1)
    for source, [decoded] in zip(trained.sources, found, strict=False):
        memory, mask, state = trained.network.encode(
            padded([source]).t(), torch.tensor([len(source)])
        )
        first, symbols = torch.tensor([0]), [BOS]
        while symbols[-1] != EOS and len(symbols) <= 100:
            step, state = trained.network.step(
                torch.tensor(symbols[-1:]), first, first, memory, mask, state
            )
            symbols.append(int(step.argmax()))
        assert decoded.symbols == tuple(symbols[1:])


def test_beam_search_ranks_by_the_scores_that_scoring_gives(trained):
    windows = Windows(trained.torch, trained.sources)
    for window, found in enumerate(windows.decode(range(6), beam=4)):
        assert len({decoded.symbols for decoded in found}) == 4
        ended = [decoded for decoded in found if decoded.symbols[-1] == EOS]
        [scored] = windows.score({window: [(decoded.symbols, 0.0) for decoded in reversed(ended)]})
        assert [d.symbols for d in scored] == [d.symbols for d in ended]
        assert [d[1] for d in scored] == pytest.approx([d[1] for d in ended], abs=1e-4)


def test_pruning_leaves_a_whole_target_and_heeds_the_bonus(trained):
    targets = [(target, 0.0) for target in set(trained.targets)]
    windows = Windows(trained.int8, trained.sources)
    [everything] = windows.score({0: targets})
    assert len(everything) == len(targets)
    assert all(math.isfinite(decoded.log_probability) for decoded in everything)
    worst = everything[-1].symbols
    favoured = [(symbols, 1000.0 * (symbols == worst)) for symbols, _ in targets]
    assert [d.symbols for d in windows.score({0: favoured}, beam=2, margin=5)[0]] == [worst]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_torch_path_agrees_with_onnx_runtime(seq2seq_model, monkeypatch, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    text = "A vár most vár almát a toronyban. A zongora lát kalapot."
    expected = lemmata.load(seq2seq_model, device="cpu").analyze(text).words
    monkeypatch.setattr(Hardware, "uses_cuda", True)
    monkeypatch.setattr(Hardware, "torch_device", device)
    found = lemmata.load(seq2seq_model).analyze(text).words
    assert [(w.lemma, w.tags) for w in found] == [(w.lemma, w.tags) for w in expected]
