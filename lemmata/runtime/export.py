"""Exports methods of a torch network as int8 ONNX graphs that hold no weights."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import onnx
import onnx.inliner
import onnx.parser
import torch
from torch import Tensor, nn

from lemmata.runtime.layers import BiLstm, PartialLinear, SentenceLstm
from lemmata.runtime.weights import SCALE_SUFFIX, WEIGHTS_NAME, Weights, dump_weights, quantize

_DOMAIN = "lemmata"
_OPSET = 17
_PINNED_UNITS = 2  # int8.onnxtxt explains them
# Each has a function of its name.
_LAYERS = (nn.Embedding, nn.Linear, PartialLinear, BiLstm, SentenceLstm)


def export(
    network: nn.Module,
    examples: Mapping[str, Sequence[Tensor]],
    input_bounds: Mapping[nn.Module, float],
) -> tuple[dict[str, bytes], bytes]:
    """Return a graph for each method in `examples`, and the weights file that they share.

    `input_bounds` has the largest absolute input of each layer for which that is not 1.
    """
    weights = quantize({name: p.detach().numpy() for name, p in network.named_parameters()})
    with _layers_as_calls(network, input_bounds):
        graphs = {part: _trace(network, part, inputs) for part, inputs in examples.items()}
    stored = dump_weights(weights)
    return {part: _link(graph, weights, stored) for part, graph in graphs.items()}, stored


class _Call(torch.autograd.Function):
    """Computes as the layer does, but is exported as one call of a function in int8.onnxtxt."""

    @staticmethod
    def forward(_: Any, layer: "_Layer", *inputs: Tensor) -> Any:
        return layer.forward(*inputs)

    @staticmethod
    def symbolic(graph: Any, layer: "_Layer", *inputs: Any) -> Any:
        rank = inputs[0].type().dim()
        is_whole = layer.function == "PartialLinear" and len(inputs) == 1
        ranks = {"Embedding": [rank + 1], "BiLstm": [3, 2, 2]}.get(layer.function, [rank])
        if layer.function != "Embedding":
            inputs += (graph.op("Constant", value_t=torch.tensor(layer.input_bound / 127)),)
        outputs = graph.op(
            f"{_DOMAIN}::{'Linear' if is_whole else layer.function}",
            *inputs,
            weights_s=" ".join(layer.weight_names),
            outputs=len(ranks),
            **layer.attributes,
        )
        for output, rank in zip(outputs if len(ranks) > 1 else [outputs], ranks, strict=True):
            output.setType(inputs[0].type().with_dtype(torch.float32).with_sizes([None] * rank))
        return outputs


class _Layer:
    def __init__(self, module: nn.Module, names: Mapping[Tensor, str], input_bound: float) -> None:
        self.function = type(module).__name__
        self.forward: Callable[..., Any] = module.forward
        self.input_bound = input_bound
        lstm = next((part for part in module.modules() if isinstance(part, nn.LSTM)), None)
        self.attributes = {"units_i": lstm.hidden_size + _PINNED_UNITS} if lstm else {}
        self.weight_names: list[str] = []
        for _, parameter in sorted(module.named_parameters(), key=lambda named: named[0] == "bias"):
            self.weight_names.append(names[parameter])
            if parameter.ndim == 2:
                self.weight_names.append(names[parameter] + SCALE_SUFFIX)

    def __call__(self, *inputs: Tensor) -> Any:
        return _Call.apply(self, *inputs)  # type: ignore[no-untyped-call]


@contextmanager
def _layers_as_calls(network: nn.Module, bounds: Mapping[nn.Module, float]) -> Iterator[None]:
    names: dict[Tensor, str] = {parameter: name for name, parameter in network.named_parameters()}
    layers = [module for module in network.modules() if type(module) in _LAYERS]
    for layer in layers:
        layer.forward = _Layer(layer, names, bounds.get(layer, 1.0))
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward


class _Method(nn.Module):
    def __init__(self, network: nn.Module, name: str) -> None:
        super().__init__()
        self.network = network
        self.forward = getattr(network, name)


def _trace(network: nn.Module, part: str, inputs: Sequence[Tensor]) -> onnx.ModelProto:
    names = [f"input{position}" for position in range(len(inputs))]
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that the tracing exporter is deprecated
        torch.onnx.export(
            _Method(network, part).eval(),
            tuple(inputs),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=_OPSET,
            custom_opsets={_DOMAIN: 1},
            autograd_inlining=False,
            input_names=names,
            dynamic_axes={name: list(range(x.ndim)) for name, x in zip(names, inputs, strict=True)},
        )
    return onnx.load_from_string(buffer.getvalue())


def _link(model: onnx.ModelProto, weights: Weights, stored: bytes) -> bytes:
    """Points each call to its weights within the file `stored`, and inlines the functions."""
    for node in model.graph.node:
        if node.domain == _DOMAIN:
            node.input.extend(node.attribute.pop().s.decode().split())  # sorted last
    used = {name for node in model.graph.node for name in node.input}
    for name in sorted(used & weights.keys()):
        array = weights[name]
        tensor = model.graph.initializer.add(
            name=name,
            dims=array.shape,
            data_type=onnx.helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        place = {"location": WEIGHTS_NAME, "offset": stored.index(array.tobytes())}
        for key, value in (place | {"length": array.nbytes}).items():
            tensor.external_data.add(key=key, value=str(value))
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    source = files("lemmata.runtime").joinpath("int8.onnxtxt").read_text("utf-8")
    model.functions.extend(onnx.parser.parse_model(source).functions)
    model.opset_import.add(domain="com.microsoft", version=1)
    data: bytes = onnx.inliner.inline_local_functions(model).SerializeToString()
    return data
