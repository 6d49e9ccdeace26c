"""From an OpenNMT checkpoint to our network, and on to the files of a model folder."""

import re
from typing import Any

import numpy as np
import torch

from lemmata.bpe.vocabulary import BOS, PAD, Vocabulary
from lemmata.nmt.engine import BPE_FILE, GRAPH_FILES, WEIGHTS_FILE
from lemmata.nmt.network import Seq2SeqNetwork
from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.runtime.export import export
from lemmata.runtime.torch_runner import set_weights
from lemmata.runtime.weights import Weights

# OpenNMT's names -> ours. Its decoder is a stack of cells with input feed, and one LSTM without.
_RENAMES = (
    (r"encoder\.embeddings\..*", r"source_embedding.weight"),
    (r"decoder\.embeddings\..*", r"target_embedding.weight"),
    (r"encoder\.rnn\.(\w+)_l(\d+)(_reverse)?", r"encoder.\2.lstm.\1_l0\3"),
    (r"decoder\.rnn\.(\w+)_l(\d+)", r"decoder.rnn.layers.\2.\1"),
    (r"decoder\.rnn\.layers\.(\d+)\.(weight|bias)_ih", r"decoder.\1.from_input.\2"),
    (r"decoder\.rnn\.layers\.(\d+)\.(weight|bias)_hh", r"decoder.\1.from_hidden.\2"),
    (r"decoder\.attn\.linear_(in|out)\.weight", r"attention_\1.weight"),
)


def network_from_checkpoint(
    checkpoint: dict[str, Any], settings: Seq2SeqSettings
) -> Seq2SeqNetwork:
    """Copy the weights of an OpenNMT checkpoint into our network."""
    weights = {
        f"generator.{name}": value.numpy() for name, value in checkpoint["generator"].items()
    }
    weights |= {our_name(name): value.numpy() for name, value in checkpoint["model"].items()}
    network = Seq2SeqNetwork(settings, len(checkpoint["vocab"]["tgt"]))
    set_weights(network, weights)
    return network.eval()


def our_name(name: str) -> str:
    """Return our network's name for a parameter of OpenNMT's model."""
    for theirs, ours in _RENAMES:
        name = re.sub(f"^{theirs}$", ours, name)
    return name


def grown_network(
    weights: Weights, settings: Seq2SeqSettings, old: Vocabulary, new: Vocabulary, seed: int
) -> Seq2SeqNetwork:
    """Make a network for a larger vocabulary. A new symbol begins near the old tags' mean."""
    ids = {symbol: number for number, symbol in enumerate(old.symbols)}
    rows = np.array([ids.get(symbol, -1) for symbol in new.symbols])
    rng, grown = np.random.default_rng(seed), dict(weights)
    for name, array in weights.items():
        if name.startswith(("source_embedding.", "target_embedding.", "generator.")):
            of_tags, grown[name] = array[old.end + 1 :], array[rows]
            spread = of_tags.std(axis=0) / 2
            grown[name][rows < 0] = rng.normal(of_tags.mean(0), spread, array[rows[rows < 0]].shape)
    network = Seq2SeqNetwork(settings, len(new.symbols))
    set_weights(network, grown)
    return network


def engine_files(network: Seq2SeqNetwork, vocabulary: Vocabulary) -> dict[str, bytes]:
    """Export a trained network and its vocabulary as the files of a model folder."""
    source = torch.tensor([[BOS, BOS], [BOS, BOS], [BOS, PAD]])
    lengths = torch.tensor([3, 2])
    rows = torch.tensor([0, 0, 1, 1])
    with torch.no_grad():
        examples = {
            "encode": (source, lengths),
            "step": (rows + BOS, rows, rows.clone(), *network.encode(source, lengths)),
        }
        graphs, weights = export(network, examples, network.input_bounds())
    return {
        BPE_FILE: vocabulary.bpe_model,
        WEIGHTS_FILE: weights,
        **{GRAPH_FILES[part]: graph for part, graph in graphs.items()},
    }
