"""Writes an encoder in ONNX Runtime's fused operators, which no conversion from Keras gives."""

import numpy as np

from tfbidaf.answering import onnx_format
from tfbidaf.vectors.transformer import Transformer

_FUSED = "com.microsoft"
_OPSET, _IR_VERSION = 18, 9
_LARGEST = 63  # Seven bits. With eight, sums overflow on x86 processors that lack VNNI.


def encoder_graph(transformer: Transformer, int8: bool) -> bytes:
    """Maps `embedded`, the sum of the three tables' rows, to `states`. Both are `[1, L, width]`."""
    graph = _Graph(transformer, int8)
    states = graph.norm("embedded", "embedding")
    for number in range(transformer.layers):
        parts = graph.split(graph.dense(states, f"{number}_qkv"), 3)
        found = graph.node("MultiHeadAttention", parts, _FUSED, num_heads=transformer.heads)
        states = graph.residual(states, found, f"{number}_mix")
        inner = graph.node("Gelu", [graph.dense(states, f"{number}_expand")], _FUSED)
        states = graph.residual(states, inner, f"{number}_contract")
    graph.nodes[-1]["output"] = ["states"]
    shape: list[int | str] = [1, "L", transformer.width]
    return onnx_format.serialise(
        {
            "ir_version": _IR_VERSION,
            "opset_import": [{"domain": "", "version": _OPSET}, {"domain": _FUSED, "version": 1}],
            "graph": {
                "name": "encoder",
                "node": graph.nodes,
                "initializer": graph.tensors,
                "input": [onnx_format.float_value("embedded", shape)],
                "output": [onnx_format.float_value("states", shape)],
            },
        }
    )


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, transformer: Transformer, int8: bool) -> None:
        self.transformer = transformer
        self.int8 = int8
        self.nodes: list[onnx_format.Message] = []
        self.tensors: list[onnx_format.Message] = []

    def node(self, kind: str, inputs: list[str], domain: str = "", **settings: float) -> str:
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(onnx_format.node(kind, inputs, [name], domain, settings))
        return name

    def split(self, states: str, count: int) -> list[str]:
        names = [f"{states}_{number}" for number in range(count)]
        settings: dict[str, float] = {"axis": 2, "num_outputs": count}
        self.nodes.append(onnx_format.node("Split", [states], names, "", settings))
        return names

    def constant(self, name: str, values: np.ndarray) -> str:
        self.tensors.append(onnx_format.tensor(name, values))
        return name

    def constants(self, *names: str) -> list[str]:
        return [self.constant(name, self.transformer.weights[name]) for name in names]

    def dense(self, states: str, name: str) -> str:
        """In int8, each column of the kernel has a scale of its own."""
        bias = self.constants(f"{name}_bias")
        if not self.int8:
            product = self.node("MatMul", [states, *self.constants(f"{name}_kernel")])
            return self.node("Add", [product, *bias])
        kernel = self.transformer.weights[f"{name}_kernel"]
        scale = np.maximum(np.abs(kernel).max(axis=0), 1e-8) / _LARGEST
        rounded = self.constant(f"{name}_kernel", np.rint(kernel / scale).astype(np.int8))
        inputs = [states, rounded, self.constant(f"{name}_scale", scale), "", *bias]
        return self.node("DynamicQuantizeMatMul", inputs, _FUSED)

    def residual(self, states: str, inner: str, name: str) -> str:
        return self.norm(self.node("Add", [states, self.dense(inner, name)]), name)

    def norm(self, states: str, name: str) -> str:
        inputs = [states, *self.constants(f"{name}_gamma", f"{name}_beta")]
        return self.node("LayerNormalization", inputs, epsilon=self.transformer.epsilon)
