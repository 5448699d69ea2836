"""Small operations on [mentions, mentions] tables."""

from collections.abc import Iterable, Sequence

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.text.tfidf import tfidf


def dense(table: sparse.sparray) -> Tensor:
    return torch.from_numpy(table.toarray()).float()


def overlap(bags: Sequence[Iterable[str]]) -> Tensor:
    """TF-IDF cosines. For bags of one term, that is whether the terms are equal."""
    vectors = tfidf(bags)
    return dense(vectors @ vectors.T)


def cosines_of(vectors: Tensor) -> Tensor:
    unit = normalize(vectors, dim=-1, eps=1e-4).numpy()
    return torch.from_numpy(unit @ unit.T)  # NumPy, unlike torch, computes only one half
