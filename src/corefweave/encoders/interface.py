"""What a back end must do to turn text into the vectors that are cached."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

Passage = tuple[tuple[str, ...], ...]  # sentences, each a run of words


class Encoded(NamedTuple):
    tokens: np.ndarray  # [tokens, layers, width] in float16, the two special tokens included
    words: np.ndarray  # [words, 2]: each word's first token and the one after its last


class FrozenEncoder(Protocol):
    """Several threads may call it at once."""

    width: int

    def __init__(self, name: str, layers: Sequence[int]) -> None: ...

    @staticmethod
    def precision() -> str:
        """How it computes on this machine. Vectors of different precisions are cached apart."""

    def encode(self, passages: Sequence[Passage]) -> list[Encoded]:
        """A passage's vectors must not depend on the other passages."""
