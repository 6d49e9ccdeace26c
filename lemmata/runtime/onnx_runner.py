"""Runs int8 graphs on the CPU."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lemmata.runtime.runner import Tensor, peaks
from lemmata.runtime.weights import WEIGHTS_NAME

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library is loaded

import onnxruntime


class OnnxRunner:
    """Implements `Runner` with ONNX Runtime and NumPy."""

    batch_size = 128

    def __init__(self, graphs: Mapping[str, bytes], weights: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.add_external_initializers_from_files_in_memory(
            [WEIGHTS_NAME], [weights], [len(weights)]
        )
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = False  # each graph's would keep its own largest batch
        options.enable_mem_pattern = False  # it would plan, and keep a plan, for every new shape
        options.log_severity_level = 3
        # Idle threads would otherwise spin on the cores that Python needs between calls.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._sessions = {
            part: onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            for part, graph in graphs.items()
        }
        self._outputs = {
            part: [given.name for given in run.get_outputs()]
            for part, run in self._sessions.items()
        }
        self._inputs = {
            part: {int(given.name.removeprefix("input")): given.name for given in run.get_inputs()}
            for part, run in self._sessions.items()
        }

    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Run the graph `part`."""
        feed = {name: inputs[position] for position, name in self._inputs[part].items()}
        outputs: list[Tensor] = self._sessions[part].run(self._outputs[part], feed)
        return outputs

    fetch = run
    peaks = staticmethod(peaks)

    def to_numpy(self, tensor: Tensor) -> NDArray[np.float32]:
        """Return the tensor, which is a NumPy array already."""
        return np.asarray(tensor)

    def rows(self, matrix: Tensor, rows: Tensor, factor: float) -> Tensor:
        """Return `matrix[rows] * factor`."""
        return matrix.take(rows, axis=0) * factor

    def take(self, matrix: Tensor, rows: Tensor, columns: Tensor) -> NDArray[np.float32]:
        """Return `matrix[row, column]` for each pair."""
        values: NDArray[np.float32] = matrix[rows, columns]
        return values

    def top(self, matrix: Tensor, k: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Return the columns of each row's `k` largest values, and those values."""
        columns = matrix.argmax(axis=1)[:, None] if k == 1 else matrix.argpartition(-k)[:, -k:]
        return columns, np.take_along_axis(matrix, columns, axis=1)
