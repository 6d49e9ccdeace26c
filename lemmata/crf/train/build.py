"""From a corpus to the files of a crf model."""

from collections import Counter
from collections.abc import Callable
from itertools import islice

import torch

from lemmata.crf.engine import TABLES_NAME, Context, graph_files
from lemmata.crf.features import Tables
from lemmata.crf.labels import Labels
from lemmata.crf.network import CrfNetwork
from lemmata.crf.settings import CrfSettings
from lemmata.crf.train.batches import TrainingBatches
from lemmata.crf.train.loop import fit
from lemmata.crf.train.losses import TaggerWithLoss
from lemmata.crf.train.tables import TableLearner
from lemmata.crf.train.vectors import read_vectors
from lemmata.formats.table import read_entries
from lemmata.protocols import TrainingRun
from lemmata.runtime.weights import WEIGHTS_NAME

_COUNTED_WORDS = 2_000_000  # of a synthetic corpus, to choose the vocabulary


def train_crf(run: TrainingRun) -> dict[str, bytes]:
    """Train the network, and return the engine's files."""
    settings: CrfSettings = run.settings["crf"]
    # Restrictions that train alike can share their checkpoints.
    with run.claim(settings.model_dump() | {"restriction": settings.trains_masked}):
        tagger, batches = set_up(run, CrfNetwork)
        fit(tagger, batches, settings, run.seed, run.hardware, run.checkpoints, Context())
    return engine_files(tagger.finished(), settings, batches.tables)


def set_up(
    run: TrainingRun, make: Callable[..., CrfNetwork]
) -> tuple[TaggerWithLoss, TrainingBatches]:
    """Make an untrained tagger and its batches. `make` takes the arguments of `CrfNetwork`."""
    data, settings, seed = run.data, run.settings["crf"], run.seed
    gold, synthetic = data.gold, data.synthetic
    vectors = read_vectors(data.vectors, settings.word_width) if data.vectors else None
    forms = (word.form for words in synthetic.sentences() for word in words) if synthetic else ()
    table = None if data.has_hunspell else data.analyser  # whose forms cannot be listed
    learner = TableLearner(
        gold,
        settings,
        Counter(islice(forms, _COUNTED_WORDS)),
        read_entries(table, data.table_encoding) if table else (),
        vectors.words if vectors else [],
    )
    batches = TrainingBatches(
        gold, learner.tables, settings, seed, synthetic, data.synthetic_weight, run.speller
    )
    labels = Labels(gold.tags())
    torch.manual_seed(seed)
    network = make(settings, batches.tables.sizes(), labels)
    if vectors and network.encoder.vectors:
        network.encoder.vectors.weight[1:] = torch.from_numpy(vectors.matrix)
    return TaggerWithLoss(network, settings, labels, learner.entry_parts), batches


def engine_files(network: CrfNetwork, settings: CrfSettings, tables: Tables) -> dict[str, bytes]:
    """Export a trained network and its tables as the files of a model folder."""
    from lemmata.runtime.export import export  # the extra `teacher` brings no onnx

    ids = torch.from_numpy(tables.describe(["a", "bc", "def", "Ghi", "j", "."]))
    lengths, sizes = torch.tensor([3, 2]), torch.full([len(network.groups)], len(ids))
    with torch.no_grad():
        (vectors,) = network.embed(ids)
        padded = vectors.view(3, 2, -1)
        states, _ = network.read(padded, lengths)
        examples = {
            "embed": (ids,),
            "read": (padded, lengths),
            "score": (states,),
            "restrict": (states.repeat(len(sizes), 1), sizes),
        }
        names = graph_files(settings)
        graphs, weights = export(network, {p: examples[p] for p in names}, network.input_bounds())
    return {
        f"crf/{TABLES_NAME}": tables.to_bytes(),
        f"crf/{WEIGHTS_NAME}": weights,
        **{names[part]: graph for part, graph in graphs.items()},
    }
