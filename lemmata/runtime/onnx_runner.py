"""Runs int8 graphs on the CPU."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lemmata.runtime.runner import Tensor
from lemmata.runtime.weights import WEIGHTS_NAME

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library is loaded

import onnxruntime


class OnnxRunner:
    batch_size = 128

    def __init__(self, graphs: Mapping[str, bytes], weights: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.add_external_initializers_from_files_in_memory(
            [WEIGHTS_NAME], [weights], [len(weights)]
        )
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = False  # each graph's would keep its own largest batch
        options.log_severity_level = 3
        # Idle threads would otherwise spin on the cores that Python needs between calls.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._sessions = {
            part: onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            for part, graph in graphs.items()
        }
        self._inputs = {
            part: {int(given.name.removeprefix("input")): given.name for given in run.get_inputs()}
            for part, run in self._sessions.items()
        }

    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        feed = {name: inputs[position] for position, name in self._inputs[part].items()}
        outputs: list[Tensor] = self._sessions[part].run(None, feed)
        return outputs

    def fetch(self, part: str, *inputs: Tensor) -> Sequence[NDArray[np.float32]]:
        return self.run(part, *inputs)

    def take(self, matrix: Tensor, rows: Sequence[int], columns: Sequence[int]) -> list[float]:
        values: list[float] = matrix[rows, columns].tolist()
        return values

    def top(self, matrix: Tensor, k: int) -> NDArray[np.int64]:
        if k == 1:
            return np.argmax(matrix, axis=1, keepdims=True)  # type: ignore[no-any-return]
        return np.argpartition(matrix, -k, axis=1)[:, -k:]
