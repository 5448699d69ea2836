"""Small network parts that several models share."""

from typing import Any

import torch
from torch import Tensor, nn


class Standardise(nn.Module):
    """Centres and scales each dimension by what the training data showed."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, rows: Tensor) -> None:
        spread = rows.float().std(0, correction=0)
        self.mean.copy_(rows.float().mean(0))
        self.scale.copy_(spread + 0.1 * spread.mean() + 1e-6)  # a constant column must not explode

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) / self.scale


def feed_forward(inputs: int, width: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.GELU(), nn.Dropout(dropout), nn.Linear(width, outputs)
    )


def in_float32(network: nn.Module, rows: Any) -> Any:
    """A recurrent network's outputs. Under autocast, cuDNN would run it in float16, whatever was
    asked for, and unscaled gradients vanish there."""
    with torch.autocast(rows.data.device.type, enabled=False):
        return network(rows.float())[0]


def recur(network: nn.RNNBase, rows: Tensor, mask: Tensor) -> Tensor:
    """Run a recurrent network over padded [batch, steps, width] without reading the padding."""
    packed = nn.utils.rnn.pack_padded_sequence(
        rows, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False
    )
    return nn.utils.rnn.pad_packed_sequence(in_float32(network, packed), batch_first=True)[0]


def span_means(rows: Tensor, spans: Tensor) -> Tensor:
    """The mean of `rows` over each (start, stop) of [spans, 2]; zero where that is empty."""
    sizes = spans[:, 1] - spans[:, 0]
    offsets = sizes.cumsum(0) - sizes
    shifts = (spans[:, 0] - offsets).repeat_interleave(sizes)
    index = shifts + torch.arange(len(shifts), device=spans.device)
    return nn.functional.embedding_bag(index, rows.flatten(1), offsets).unflatten(1, rows.shape[1:])


def span_weights(spans: Tensor, size: int) -> Tensor:
    """[..., size]: the weights that average a sequence over each (start, stop) of [..., 2]."""
    positions = torch.arange(size, device=spans.device)
    inside = (positions >= spans[..., :1]) & (positions < spans[..., 1:])
    return inside / inside.sum(-1, keepdim=True).clamp(min=1)
