"""A network as an ONNX model with float weights. Shapes: N rows, F features, K outputs."""

import json
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ..heads import Head
from ..network import CEILING, Network

_OPSET, _IR_VERSION = 17, 8  # ONNX Runtime has read these since 1.13
_ACTIVATIONS = {"softmax": "Softmax", "sigmoid": "Sigmoid"}


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add a node, and give its output's name. An input is such a name, or an array."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, values: Any) -> str:
        array = np.asarray(values)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def onnx_model(network: Network) -> bytes:
    """It maps `features`, uint8 [N, F], to `outputs`, float32 [N, K], as a back end does."""
    graph, start = _Graph(), 0
    numbers, parts = _last_layer(graph, network), []
    for head in network.heads:
        parts += _head(graph, head, graph.add("Slice", numbers, [start], [start + head.width], [1]))
        start += head.width
    graph.add("Concat", *parts, axis=1, name="outputs")
    source = helper.make_tensor_value_info(
        "features", TensorProto.UINT8, ["N", len(network.limits)]
    )
    target = helper.make_tensor_value_info("outputs", TensorProto.FLOAT, ["N", network.outputs])
    model = helper.make_model(
        helper.make_graph(graph.nodes, network.game, [source], [target], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="plyground",
    )
    facts = {"game": network.game, "features": network.features, "sha256": network.fingerprint}
    helper.set_model_props(model, facts | {"inputs": json.dumps(network.training.get("inputs"))})
    return model.SerializeToString()


def _last_layer(graph: _Graph, network: Network) -> str:
    """The scaled numbers of each row's own bucket."""
    x = graph.add("Cast", "features", to=TensorProto.FLOAT)
    for weight, bias in zip(network.weights[:-1], network.biases[:-1], strict=True):
        x = graph.add("Clip", graph.add("Gemm", x, weight, bias, transB=1), 0.0, CEILING)
    x = graph.add("Gemm", x, network.weights[-1], network.biases[-1], transB=1)
    x = graph.add("Mul", x, float(network.scale))
    if network.bucket is None:
        return x
    bucket = graph.add("Gather", "features", [network.bucket], axis=1)
    x = graph.add("Reshape", x, [-1, network.buckets, network.head_width])
    return graph.add("GatherND", x, graph.add("Cast", bucket, to=TensorProto.INT64), batch_dims=1)


def _head(graph: _Graph, head: Head, numbers: str) -> list[str]:
    if head.activation in _ACTIVATIONS:
        numbers = graph.add(_ACTIVATIONS[head.activation], numbers)
    if not head.points:
        return [numbers]
    return [graph.add("Gemm", numbers, [head.points], [head.offset], transB=1), numbers]
