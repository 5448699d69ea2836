"""Where tensors live, and how much work goes into one batch there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby

import torch

from corefweave.nn.hardware import chosen_device

_is_exact = ContextVar("is_exact", default=False)


def device() -> torch.device:
    return torch.device(chosen_device.get() or ("cuda" if torch.cuda.is_available() else "cpu"))


def mixed_precision() -> torch.autocast:
    """bfloat16 on a GPU that has it. It has float32's range, so losses need no scaling."""
    supported = device().type == "cuda" and torch.cuda.is_bf16_supported(False)
    return torch.autocast(device().type, dtype=torch.bfloat16, enabled=supported)


def encoder_precision() -> torch.autocast:
    enabled = encoder_dtype() == "bfloat16" and not _is_exact.get()
    return torch.autocast(device().type, torch.bfloat16, enabled=enabled)


@contextmanager
def without_bfloat16() -> Iterator[None]:
    token = _is_exact.set(True)
    try:
        yield
    finally:
        _is_exact.reset(token)


def encoder_dtype() -> str:
    """For an encoder's large products, bfloat16 pays on a CPU that has it too."""
    if device().type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(False) else "float32"
    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"


def batch_tokens() -> int:
    if device().type == "cpu":
        return 1536  # larger batches fall out of a CPU's cache
    gibibytes = torch.cuda.get_device_properties(device()).total_memory >> 30
    return 2048 * min(max(gibibytes, 1), 32)


def length_batches(lengths: Sequence[int], tokens: int | None = None) -> list[list[int]]:
    """Indices in batches of like length, each at most `tokens` large once padded."""
    tokens = tokens or batch_tokens()
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batches and (len(batches[-1]) + 1) * lengths[batches[-1][0]] <= tokens:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def equal_batches(lengths: Sequence[int]) -> list[list[int]]:
    """Indices in batches of one length each."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    batches = []
    for length, group in groupby(order, key=lengths.__getitem__):
        indices, size = list(group), max(batch_tokens() // length, 1)
        batches += [indices[start : start + size] for start in range(0, len(indices), size)]
    return batches


def pad(rows: Sequence[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """Rows of unequal length as one tensor on the device, and the mask of what is real."""
    padded = torch.nn.utils.rnn.pad_sequence(list(rows), batch_first=True).to(device())
    lengths = torch.tensor([len(row) for row in rows], device=device())
    return padded, torch.arange(padded.shape[1], device=device()) < lengths[:, None]
