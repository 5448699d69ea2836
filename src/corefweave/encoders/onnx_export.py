"""Exporting networks that hold an encoder to ONNX, with int8 weights and fused attention."""

import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from transformers import AttentionInterface

from corefweave.encoders.hub import SPLITTABLE
from corefweave.encoders.torch_backend import Encoder
from corefweave.errors import CorefweaveError
from corefweave.storage.files import FORMAT_VERSION, replacing

OPSET = 20
SMOOTHING = 0.25  # more would cost the seven-bit weights more than it saves their inputs


def prepare_for_export(encoder: Encoder, read_sample: Callable[[], object]) -> None:
    """From now on it can only be exported. `read_sample` must run it on some ordinary text."""
    if not encoder.splittable:
        raise CorefweaveError(
            f"{encoder.name} cannot be exported to int8, which takes {', '.join(SPLITTABLE)}."
        )
    for module in list(encoder.model.modules()):
        for name, child in module.named_children():
            if hasattr(child, "base_layer"):  # its adapter is merged already
                setattr(module, name, child.base_layer)
    _smooth(encoder.model.encoder.layer, read_sample)
    for layer in encoder.model.encoder.layer:
        layer.output.dense = _ScaledByToken(layer.output.dense)
    AttentionInterface.register("fused", _attend)
    encoder.model.config._attn_implementation = "fused"
    encoder.model.set_input_embeddings(_Int8Embedding(encoder.model.get_input_embeddings().weight))


@torch.no_grad()
def _smooth(layers: Sequence[Any], read_sample: Callable[[], object]) -> None:
    """A few huge dimensions would take all the range of an int8 input, so part of their size moves
    into the weights, as in SmoothQuant (Xiao et al. 2023)."""
    groups: dict[nn.Module, tuple[nn.Linear, ...]] = {}
    for layer in layers:
        attention = layer.attention.self
        groups[attention] = attention.query, attention.key, attention.value
        for part in (layer.attention.output, layer.intermediate, layer.output):
            groups[part] = (part.dense,)
    peaks = {module: torch.tensor(1e-3) for module in groups}

    def note(module: nn.Module, inputs: tuple) -> None:
        peaks[module] = peaks[module].maximum(inputs[0].abs().amax((0, 1)))

    hooks = [module.register_forward_pre_hook(note) for module in groups]
    read_sample()
    for hook, (module, linears) in zip(hooks, groups.items(), strict=True):
        hook.remove()
        peak = peaks[module].clamp(min=peaks[module].median())
        scales = (peak / peak.median()) ** SMOOTHING
        for linear in linears:
            linear.weight.mul_(scales)
        module.register_forward_pre_hook(partial(_scaled, 1 / scales))


def _scaled(factors: Tensor, module: nn.Module, inputs: tuple) -> tuple:
    return inputs[0] * factors, *inputs[1:]


def export(
    module: nn.Module,
    example: Sequence[np.ndarray],
    path: Path,
    *,
    in_int8: bool = False,
    notes: Mapping[str, str] | None = None,
) -> None:
    """Each input may have any length. The `notes` are kept in the file."""
    names = [f"input {number}" for number in range(len(example))]
    with replacing(path) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's, of transformers' checks of shapes
        torch.onnx.export(
            module.eval().requires_grad_(False),
            tuple(map(torch.from_numpy, example)),
            scratch,
            input_names=names,
            dynamic_axes={name: {0: f"length of {name}"} for name in names},
            opset_version=OPSET,
            dynamo=False,
        )
        if in_int8:
            _quantize(scratch)
        model = onnx.load_from_string(scratch.read_bytes())
        onnx.helper.set_model_props(model, {"format_version": str(FORMAT_VERSION), **(notes or {})})
        scratch.write_bytes(model.SerializeToString())


def _quantize(path: Path) -> None:
    """The encoder's layers alone, in seven bits, since a CPU without VNNI overflows on eight."""
    model = onnx.load_from_string(path.read_bytes())
    logging.disable(logging.WARNING)  # its advice goes to the root logger
    try:
        quantize_dynamic(
            model,
            path,
            nodes_to_quantize=[node.name for node in model.graph.node if "/layer." in node.name],
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
    finally:
        logging.disable(logging.NOTSET)


class _ScaledByToken(nn.Module):
    """A linear layer after a GELU, where a few tokens would take all of an int8 input's range."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, tokens: Tensor) -> Tensor:
        peaks = tokens.amax(-1, keepdim=True).clamp(min=1)
        return (tokens * (1 / peaks)) @ self.weight.T * peaks + self.bias


class _Int8Embedding(nn.Module):
    """With a scale for each token, where the quantizer would give one to the whole table."""

    scales: Tensor
    rows: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.register_buffer("scales", table.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127)
        self.register_buffer("rows", (table / self.scales).round().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows[ids].float() * self.scales[ids]


class _FusedAttention(torch.autograd.Function):
    """Over [1, tokens, width]. It is only traced, so it need not compute."""

    @staticmethod
    def forward(context: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        return value.clone()

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        fused = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads)
        return fused.setType(query.type())


def _attend(layer: Any, *projected: Tensor, **options: Any) -> tuple[Tensor, None]:
    """From a query, key and value of [1, heads, tokens, width of a head], and a mask."""
    flat = (p.transpose(1, 2).reshape(1, -1, layer.all_head_size) for p in projected[:3])
    return _FusedAttention.apply(*flat, layer.num_attention_heads), None
