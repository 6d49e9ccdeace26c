"""Runs int8 graphs on the CPU."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from lemmata.errors import ModelError, SetupError, first_line, reading_model
from lemmata.runtime.runner import Tensor
from lemmata.runtime.weights import WEIGHTS_NAME, load_weights

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library is loaded

import onnxruntime

onnxruntime.disable_telemetry_events()  # for a host program that loaded it first

_INPUT_FIELD = b"\x0a"  # in protobuf, what precedes the length and the text of NodeProto.input


class _Session(NamedTuple):
    run: Any
    inputs: dict[int, str]  # by position; the exporter drops those that a graph does not use
    outputs: list[str]


class OnnxRunner:
    """Implements `Runner` with ONNX Runtime and NumPy."""

    batch_size = 128

    def __init__(self, graphs: Mapping[str, bytes], weights: bytes, threads: int) -> None:
        self._graphs, self._threads = graphs, threads
        with reading_model(WEIGHTS_NAME):
            self._weights = {  # sessions may point into these, so they must live as long
                name: onnxruntime.OrtValue.ortvalue_from_numpy(array)
                for name, array in load_weights(weights).items()
            }
        self._sessions = {part: self._open(part) for part in graphs}
        if threads > 1:
            _threaded.add(self)

    def _open(self, part: str) -> _Session:
        graph = self._graphs[part]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.enable_cpu_mem_arena = False  # each graph's would keep its own largest batch
        options.enable_mem_pattern = False  # it would plan, and keep a plan, for every new shape
        options.log_severity_level = 4  # errors are raised, and need no printing too
        # Idle threads would otherwise spin on the cores that Python needs between calls.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        with reading_model(f"{part}.onnx or {WEIGHTS_NAME}"):
            # A session refuses arrays that no node reads, and only training has `onnx` to ask.
            own = [n for n in self._weights if _INPUT_FIELD + bytes([len(n)]) + n.encode() in graph]
            options.add_external_initializers(own, [self._weights[name] for name in own])
            session = onnxruntime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], enable_fallback=False
            )
            inputs = {int(x.name.removeprefix("input")): x.name for x in session.get_inputs()}
            return _Session(session.run, inputs, [x.name for x in session.get_outputs()])

    def _abandon_sessions(self) -> None:
        """Leak the sessions, whose destructors would wait for threads that a fork left behind."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._sessions))
        self._sessions = {}

    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Run the graph `part`."""
        session = self._sessions.get(part) or self._sessions.setdefault(part, self._open(part))
        try:
            feed = {name: inputs[position] for position, name in session.inputs.items()}
            outputs: list[Tensor] = session.run(session.outputs, feed)
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            if any(sign in str(error) for sign in ("bad_alloc", "bad allocation", "to allocate")):
                raise SetupError("there is too little memory to run the model") from error
            raise ModelError(f"the model's {part}.onnx is damaged: {first_line(error)}") from error
        return outputs

    fetch = run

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


_threaded: WeakSet[OnnxRunner] = WeakSet()


def _after_fork() -> None:
    for runner in _threaded:
        runner._abandon_sessions()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
