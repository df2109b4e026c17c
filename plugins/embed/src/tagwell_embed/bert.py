"""Building an ONNX graph with int8 weights from a BERT in safetensors, without torch."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

RUNTIME_OPS = "com.microsoft"
# Seven bits, because x86 CPUs without VNNI overflow when they multiply full int8 values.
LARGEST_WEIGHT = 63


def bert_to_onnx(weights: Path, settings: dict[str, Any]) -> bytes:
    """A graph for one unpadded text. It gives a classifier's logits, else the hidden states."""
    tensors = {name.removeprefix("bert."): value for name, value in load_file(weights).items()}
    graph = _Graph(tensors, settings["layer_norm_eps"])
    states = graph.embeddings()
    for layer in range(settings["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}", settings["num_attention_heads"])
    if "classifier.weight" in tensors:
        first_token = graph.node("Gather", states, graph.constant(0), axis=1)
        pooled = graph.node("Tanh", graph.linear(first_token, "pooler.dense"))
        return graph.serialized(graph.linear(pooled, "classifier"))
    return graph.serialized(states)


class _Graph:
    """Each method adds nodes, and returns the name of its result."""

    def __init__(self, tensors: dict[str, Any], epsilon: float) -> None:
        self._tensors = tensors
        self._epsilon = epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def parameter(self, name: str) -> str:
        return self.constant(self._tensors[name].astype(np.float32))

    def linear(self, x: str, name: str) -> str:
        weight = self._tensors[f"{name}.weight"].astype(np.float32).T
        scale = np.abs(weight).max(axis=0).clip(min=1e-12) / np.float32(LARGEST_WEIGHT)
        quantized = self.constant(np.rint(weight / scale).astype(np.int8))
        inputs = x, quantized, self.constant(scale), "", self.parameter(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", *inputs, domain=RUNTIME_OPS)

    def add_and_norm(self, x: str, y: str, name: str) -> str:
        scale, bias = (self.parameter(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self.node("Add", x, y)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self._epsilon)

    def embeddings(self) -> str:
        words, types, positions = (
            self.node("Gather", self.parameter(f"embeddings.{table}_embeddings.weight"), ids)
            for table, ids in (
                ("word", "input_ids"),
                ("token_type", "token_type_ids"),
                ("position", "position_ids"),
            )
        )
        return self.add_and_norm(self.node("Add", words, types), positions, "embeddings")

    def layer(self, x: str, name: str, heads: int) -> str:
        qkv = [self.linear(x, f"{name}.attention.self.{p}") for p in ("query", "key", "value")]
        attended = self.node("MultiHeadAttention", *qkv, num_heads=heads, domain=RUNTIME_OPS)
        projected = self.linear(attended, f"{name}.attention.output.dense")
        x = self.add_and_norm(x, projected, f"{name}.attention.output")
        wide = self.node("Gelu", self.linear(x, f"{name}.intermediate.dense"), domain=RUNTIME_OPS)
        return self.add_and_norm(x, self.linear(wide, f"{name}.output.dense"), f"{name}.output")

    def serialized(self, output: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("input_ids", "token_type_ids", "position_ids")
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPS, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        return bytes(model.SerializeToString())
