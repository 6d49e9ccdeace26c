"""Our network and search, against OpenNMT and against each other."""

import math
import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from onmt.inputters.inputter import dict_to_vocabs
from onmt.model_builder import build_base_model

from lemmata.bpe.vocabulary import BOS, EOS, PAD
from lemmata.formats.gold import GoldCorpus
from lemmata.nmt.engine import GRAPH_FILES, WEIGHTS_FILE
from lemmata.nmt.search import Pruning, Windows
from lemmata.nmt.settings import PRESETS
from lemmata.nmt.train.convert import engine_files, network_from_checkpoint
from lemmata.nmt.train.epochs import Epochs
from lemmata.nmt.train.examples import Examples, learn_lines
from lemmata.nmt.train.loop import fit
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.onnx_runner import OnnxRunner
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
    return Windows(runner, sources).score([[target] for target in targets])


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
        alone = Windows(trained.torch, [trained.sources[window]])
        scored = alone.score([[decoded.symbols for decoded in ended]])
        assert scored == pytest.approx([d.log_probability for d in ended], abs=1e-4)
        assert scored == sorted(scored, reverse=True)


@pytest.mark.parametrize("seed", range(3))
def test_shared_beginnings_change_no_score(trained, seed):
    rng, pool = random.Random(seed), sorted(set(trained.targets))
    pool += [(*target[:-2], EOS) for target in pool] + [(*t[:-1], 9, EOS) for t in pool]
    targets = [rng.sample(sorted(set(pool)), rng.randint(1, 9)) for _ in trained.sources]
    pairs = [(s, target) for s, own in zip(trained.sources, targets, strict=True) for target in own]
    together = Windows(trained.int8, trained.sources).score(targets)
    assert together == pytest.approx(scores(trained.int8, *zip(*pairs, strict=True)), abs=1e-3)


def test_rivals_are_scored_until_they_part(trained):
    targets = [(20, 21, 22, 23, EOS), (30, 31, EOS), (20, 21, 24, 25, EOS)]
    parted = Windows(trained.int8, trained.sources[:1]).score([targets], whole=False)
    beginnings = [(20, 21, 22), (30,), (20, 21, 24)]
    assert parted == pytest.approx(scores(trained.int8, trained.sources[:1] * 3, beginnings))


def test_pruning_leaves_a_target_and_heeds_the_bonus(trained):
    targets = sorted(set(trained.targets))
    windows = Windows(trained.int8, trained.sources[:1])
    everything = windows.score([targets])
    assert all(map(math.isfinite, everything))
    is_worst = [score == min(everything) for score in everything]
    pruned = windows.score([targets], Pruning(2, 5, [1000.0 * worst for worst in is_worst]))
    assert list(map(math.isfinite, pruned)) == is_worst
