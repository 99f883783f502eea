"""Turning a BERT, RoBERTa or DeBERTa checkpoint into an ONNX graph, so that no judge needs PyTorch.

The graph takes one sequence's embeddings. It multiplies in integers, which is about three times as fast.
"""

import json
import shutil
from math import gcd
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

FAMILIES = ("bert", "roberta", "xlm-roberta", "deberta-v2")
_ROTATED = 64
#: Seven bits: with eight, sums overflow on processors that lack VNNI instructions.
_LARGEST_WEIGHT = 63
_OPSETS = '"" : 20, "com.microsoft" : 1'

Array = NDArray[Any]


def export(source: Path, target: Path, adapter: Path | None = None) -> None:
    """Write the graph, the embedding tables, the tokenizer and the settings into `target`."""
    config = json.loads((source / "config.json").read_bytes())
    if (
        config["model_type"] not in FAMILIES
        or config["hidden_act"] != "gelu"
        or config.get("conv_kernel_size")
    ):
        raise ValueError(f"its architecture is not one of {', '.join(FAMILIES)}")
    prefixes = ("bert.", "roberta.", "deberta.")
    weights = {
        name.split(".", 1)[1] if name.startswith(prefixes) else name: array
        for name, array in load_file(source / "model.safetensors").items()
    }
    changes = load_file(adapter) if adapter else {}
    for layer in {name.rpartition(".")[0] for name in changes}:
        up, down = (changes[f"{layer}.{factor}"].astype(np.float32) for factor in ("up", "down"))
        weights[f"{layer}.weight"] = weights[f"{layer}.weight"] + up @ down
    for table in ("word", "position", "token_type"):
        if (array := weights.get(f"embeddings.{table}_embeddings.weight")) is not None:
            np.save(target / f"{table}.npy", array.astype(np.float16))
    onnx.save(_Graph(config, weights).model(), target / "model.onnx")
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)


class _Graph:
    def __init__(self, config: dict[str, Any], weights: dict[str, Array]) -> None:
        self._config, self._weights = config, weights
        self._heads: int = config["num_attention_heads"]
        self._width: int = config["hidden_size"]
        self._is_relative = config["model_type"] == "deberta-v2"
        self._lines: list[str] = []
        self._evened: dict[str, tuple[str, str]] = {}
        self._constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        hidden = self._normalised("embedded", "embeddings.LayerNorm")
        for number in range(self._config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        inputs = f"float[T, {self._width}] embedded"
        if self._is_relative:
            inputs += f", int64[{self._heads}, T, T] distances, int64[1] nearest, int64[1] farthest"
        self._lines.append(f"logits = Identity({self._head(hidden)})")
        body = "\n".join(self._lines)
        header = f"<ir_version: 9, opset_import: [{_OPSETS}]>"
        model = onnx.parser.parse_model(f"{header} encoder ({inputs}) => (float[N, L] logits) {{ {body} }}")
        model.graph.initializer.extend(self._constants)
        return model

    def _layer(self, hidden: str, name: str) -> str:
        attended = self._dense(
            self._attention(hidden, f"{name}.attention.self"), f"{name}.attention.output.dense"
        )
        hidden = self._normalised(self._node("Add", attended, hidden), f"{name}.attention.output.LayerNorm")
        widened = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"))
        narrowed = self._dense(widened, f"{name}.output.dense")
        return self._normalised(self._node("Add", narrowed, hidden), f"{name}.output.LayerNorm")

    def _attention(self, hidden: str, name: str) -> str:
        suffix = "_proj" if self._is_relative else ""
        query, key, value = (
            self._by_head(self._dense(hidden, f"{name}.{part}{suffix}")) for part in ("query", "key", "value")
        )
        scores = self._node("MatMul", query, self._transposed(key))
        if self._is_relative:
            # DeBERTa adds how each token weighs the other's distance, in both directions.
            forward = self._by_distance(query, f"{name}.key_proj", "distances")
            backward = self._by_distance(key, f"{name}.query_proj", self._transposed("distances"))
            scores = self._node("Sum", scores, forward, self._transposed(backward))
        scale = (self._width / self._heads * (3 if self._is_relative else 1)) ** -0.5
        shares = self._node("Softmax", self._node("Mul", scores, self._constant(np.array(scale, np.float32))))
        mixed = self._node("Transpose <perm = [1, 0, 2]>", self._node("MatMul", shares, value))
        return self._node("Reshape", mixed, self._constant(np.array([-1, self._width])))

    def _by_distance(self, tokens: str, projection: str, distances: str) -> str:
        table = self._weight("encoder.rel_embeddings.weight")
        centred = table - table.mean(axis=1, keepdims=True)
        table = centred / np.sqrt(centred.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        table = table * self._weight("encoder.LayerNorm.weight") + self._weight("encoder.LayerNorm.bias")
        table = table @ self._weight(f"{projection}.weight").T + self._weight(f"{projection}.bias")
        by_head = self._constant(table.reshape(len(table), self._heads, -1).transpose(1, 2, 0))
        used = self._node("Slice", by_head, "nearest", "farthest", self._constant(np.array([2])))
        return self._node("GatherElements <axis = 2>", self._node("MatMul", tokens, used), distances)

    def _head(self, hidden: str) -> str:
        """A span model scores every token, and a classifier reads the first. An embedding model has no head."""
        if not any(name.startswith(("classifier.", "qa_outputs.")) for name in self._weights):
            return hidden
        if "qa_outputs.weight" in self._weights:
            return self._exact_dense(hidden, "qa_outputs")
        first = self._node("Gather", hidden, self._constant(np.array([0])))
        if "classifier.out_proj.weight" in self._weights:
            pooled = self._node("Tanh", self._exact_dense(first, "classifier.dense"))
            return self._exact_dense(pooled, "classifier.out_proj")
        pooled = self._node("Gelu" if self._is_relative else "Tanh", self._exact_dense(first, "pooler.dense"))
        return self._exact_dense(pooled, "classifier")

    def _dense(self, hidden: str, name: str) -> str:
        """A product in integers, with one scale for each token and one for each output."""
        weight = self._weight(f"{name}.weight")
        outputs, inputs = weight.shape
        rotation = _hadamard(gcd(inputs, _ROTATED))
        weight = (weight.reshape(-1, len(rotation)) @ rotation).reshape(outputs, inputs)
        scales = np.maximum(np.abs(weight).max(axis=1) / _LARGEST_WEIGHT, 1e-12)
        rounded = self._constant(np.rint(weight.T / scales).astype(np.int8))
        if hidden not in self._evened:
            self._evened[hidden] = self._evened_out(hidden, inputs, rotation)
        evened, peaks = self._evened[hidden]
        product = self._node("com.microsoft.DynamicQuantizeMatMul", evened, rounded, self._constant(scales))
        bias = self._constant(self._weight(f"{name}.bias"))
        return self._node("Add", self._node("Mul", product, peaks), bias)

    def _evened_out(self, hidden: str, width: int, rotation: Array) -> tuple[str, str]:
        """Each token rotated and scaled to a peak of 1, and the peaks. A few huge values would ruin the rounding."""
        blocks = self._node("Reshape", hidden, self._constant(np.array([-1, len(rotation)])))
        turned = self._node("MatMul", blocks, self._constant(rotation))
        turned = self._node("Reshape", turned, self._constant(np.array([-1, width])))
        peaks = self._node("ReduceMax", self._node("Abs", turned), self._constant(np.array([1])))
        return self._node("Div", turned, peaks), peaks

    def _exact_dense(self, hidden: str, name: str) -> str:
        parts = (self._constant(self._weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self._node("Gemm <transB = 1>", hidden, *parts)

    def _normalised(self, hidden: str, name: str) -> str:
        parts = (self._constant(self._weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self._node(
            f"LayerNormalization <epsilon = {self._config['layer_norm_eps']:.12f}>", hidden, *parts
        )

    def _by_head(self, hidden: str) -> str:
        shape = self._constant(np.array([-1, self._heads, self._width // self._heads]))
        return self._node("Transpose <perm = [1, 0, 2]>", self._node("Reshape", hidden, shape))

    def _transposed(self, by_head: str) -> str:
        return self._node("Transpose <perm = [0, 2, 1]>", by_head)

    def _weight(self, name: str) -> Array:
        return self._weights[name].astype(np.float32)

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(array, name))
        return name

    def _node(self, operator: str, *inputs: str) -> str:
        name = f"node{len(self._lines)}"
        self._lines.append(f"{name} = {operator} ({', '.join(inputs)})")
        return name


def _hadamard(size: int) -> Array:
    """A rotation that spreads each value evenly over `size` places, a power of two."""
    signs = np.ones((1, 1))
    while len(signs) < size:
        signs = np.block([[signs, signs], [signs, -signs]])
    return np.asarray(signs / size**0.5, np.float32)
