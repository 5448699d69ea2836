"""Vectors at a byte for each dimension, since a collection keeps two for every mention."""

import numpy as np

SCALE_BYTES = 4


def packed(vectors: np.ndarray) -> np.ndarray:
    """From [..., width] to [..., width + SCALE_BYTES] in int8, each row ending with its scale."""
    scales = (np.abs(vectors).max(-1, keepdims=True, initial=1e-12) / 127).astype(np.float32)
    return np.concatenate([np.rint(vectors / scales).astype(np.int8), scales.view(np.int8)], -1)


def unpacked(rows: np.ndarray) -> np.ndarray:
    return rows[..., :-SCALE_BYTES] * rows[..., -SCALE_BYTES:].copy().view(np.float32)
