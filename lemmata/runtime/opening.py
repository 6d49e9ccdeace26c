"""Opens a stored network on the runner that the hardware calls for."""

from collections.abc import Callable, Mapping
from typing import Any

from lemmata.errors import reading_model
from lemmata.model.folder import ModelFolder
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.runner import Runner
from lemmata.runtime.weights import WEIGHTS_NAME, dequantize, load_weights


def open_runner(
    hardware: Hardware,
    folder: ModelFolder,
    graph_files: Mapping[str, str],
    weights: bytes,
    make_network: Callable[[], Any],
) -> Runner:
    """Open a network on torch for a GPU, or else on ONNX Runtime.

    Only the library that is needed is imported, since each takes long to load.
    """
    if hardware.uses_cuda:
        from lemmata.runtime.torch_runner import TorchRunner, set_weights

        network = make_network()
        with reading_model(WEIGHTS_NAME):
            set_weights(network, dequantize(load_weights(weights)))
        return TorchRunner(network, hardware.torch_device, hardware.precision)
    from lemmata.runtime.onnx_runner import OnnxRunner

    graphs = {part: folder.read(name) for part, name in graph_files.items()}
    return OnnxRunner(graphs, weights, hardware.n_threads)
