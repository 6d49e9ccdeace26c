"""From a corpus to the files of a crf model."""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import torch

from lemmata.corpus.material import Material
from lemmata.crf.batches import Lessons
from lemmata.crf.engine import TABLES_NAME, Context, graph_files
from lemmata.crf.features import Tables
from lemmata.crf.labels import Labels
from lemmata.crf.learning import TableLearner
from lemmata.crf.losses import Trainee
from lemmata.crf.network import CrfNetwork
from lemmata.crf.settings import CrfSettings
from lemmata.crf.training import fit
from lemmata.crf.vectors import read_vectors
from lemmata.lexicon.table import Table
from lemmata.runtime.runner import Hardware
from lemmata.runtime.weights import WEIGHTS_NAME

_COUNTED_WORDS = 2_000_000  # of a synthetic corpus, to choose the vocabulary


def build_crf(
    material: Material, settings: CrfSettings, seed: int, hardware: Hardware, checkpoints: Path
) -> dict[str, bytes]:
    trainee, lessons = set_up(material, settings, seed, CrfNetwork)
    fit(trainee, lessons, settings, seed, hardware, checkpoints, Context())
    return engine_files(trainee.finished(), settings, lessons.tables)


def set_up(
    material: Material, settings: CrfSettings, seed: int, make: Callable[..., CrfNetwork]
) -> tuple[Trainee, Lessons]:
    """`make` takes the arguments of `CrfNetwork`."""
    gold, synthetic = material.gold, material.synthetic
    vectors = read_vectors(material.vectors, settings.word_width) if material.vectors else None
    forms = (word.form for words in synthetic.sentences() for word in words) if synthetic else ()
    learner = TableLearner(
        gold,
        settings,
        Counter(islice(forms, _COUNTED_WORDS)),
        Table.read(material.analyser, material.table_encoding) if material.analyser else None,
        vectors.words if vectors else [],
    )
    lessons = Lessons(gold, learner, settings, seed, synthetic, material.synthetic_weight)
    labels = Labels(gold.tags())
    torch.manual_seed(seed)
    network = make(settings, lessons.tables.sizes(), labels)
    if vectors and network.encoder.vectors:
        network.encoder.vectors.weight[1:] = torch.from_numpy(vectors.matrix)
    return Trainee(network, settings, labels, learner.entry_parts), lessons


def engine_files(network: CrfNetwork, settings: CrfSettings, tables: Tables) -> dict[str, bytes]:
    from lemmata.runtime.export import export  # the extra `teacher` brings no onnx

    ids = torch.from_numpy(tables.describe(["a", "bc", "def", "Ghi", "j", "."]))
    lengths, zeros = torch.tensor([3, 2]), torch.zeros(len(ids), dtype=torch.long)
    with torch.no_grad():
        (vectors,) = network.embed(ids)
        padded = vectors.view(3, 2, -1)
        states, _ = network.read(padded, lengths)
        examples = {
            "embed": (ids,),
            "read": (padded, lengths),
            "score": (states,),
            "restrict": (states, zeros),
            "rules": (vectors, zeros),
        }
        names = graph_files(settings)
        graphs, weights = export(network, {p: examples[p] for p in names}, network.input_bounds())
    return {
        f"crf/{TABLES_NAME}": tables.to_bytes(),
        f"crf/{WEIGHTS_NAME}": weights,
        **{names[part]: graph for part, graph in graphs.items()},
    }
