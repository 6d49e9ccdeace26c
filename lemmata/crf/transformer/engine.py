"""Opens a transformer model as a `CrfEngine` that runs on torch."""

import json

from lemmata.crf.engine import TABLES_NAME, CrfEngine
from lemmata.crf.features import Tables
from lemmata.crf.labels import Labels
from lemmata.crf.settings import Calibration, CrfSettings
from lemmata.errors import require_extra
from lemmata.protocols import Resources
from lemmata.runtime.weights import WEIGHTS_NAME, load_weights

CONFIG_FILE = "transformer/config.json"
TOKENIZER_FILE = "transformer/tokenizer.json"
TABLES_FILE = f"transformer/{TABLES_NAME}"
WEIGHTS_FILE = f"transformer/{WEIGHTS_NAME}"


def load_transformer(resources: Resources) -> CrfEngine:
    """Open the engine of a model folder."""
    folder, lemmatizer, hardware, _, _ = resources
    require_extra("teacher", "the transformer engine")
    import torch
    from tokenizers import Tokenizer
    from transformers import AutoConfig, AutoModel

    from lemmata.crf.transformer.network import Pieces, TransformerNetwork
    from lemmata.runtime.torch_runner import TorchRunner, has_native_bfloat16, set_weights

    settings = folder.settings("crf", CrfSettings)
    tables = Tables.from_bytes(folder.read(TABLES_FILE))
    weights = folder.read(WEIGHTS_FILE)
    config = AutoConfig.for_model(**json.loads(folder.read(CONFIG_FILE)))
    pretrained = AutoModel.from_config(config, trust_remote_code=False)  # type: ignore[no-untyped-call]
    labels = Labels(lemmatizer.corpus.tags)
    network = TransformerNetwork(pretrained, settings, tables.sizes(), labels)
    set_weights(network, load_weights(weights))

    torch.set_num_threads(hardware.n_threads)
    if hardware.uses_cuda:
        runner = TorchRunner(network, hardware.torch_device, hardware.precision)
    else:
        halved = settings.bfloat16 and has_native_bfloat16("cpu")
        runner = TorchRunner(network, "cpu", "bfloat16" if halved else "float32")
    pieces = Pieces(Tokenizer.from_str(folder.read(TOKENIZER_FILE).decode()), config)
    calibration = folder.tuning("transformer", Calibration)
    return CrfEngine(runner, settings, calibration, tables, weights, lemmatizer, pieces)
