"""Vectors for any choice of words in each mention's sentence."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from corefweave.components.pairs.contexts import MentionContext
from corefweave.encoders.vectors import Vectors

WORDS_PER_PASS = 256  # a table of all words against all could take gigabytes

Choice = Sequence[Sequence[int]]  # for each mention, positions in its sentence


class WordVectors:
    """The words of the mentions' sentences, as a table of [words, width] for each layer."""

    def __init__(self, mentions: list[MentionContext], encoding: Vectors) -> None:
        sizes = {m.place.sentence: len(m.sentence.words) for m in mentions}
        self._starts = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
        table = encoding.words(sizes)
        # A few dimensions of an encoder dwarf the rest, and would decide every cosine.
        table -= table.mean(0)
        variances = table.square().mean(0)
        table /= variances.sqrt() + 0.2 * variances.mean().sqrt() + 1e-6
        self.layers = table.transpose(0, 1).contiguous()

    def mean(self, mentions: list[MentionContext], choice: Choice, layer: int = -1) -> Tensor:
        rows, sizes = self._rows(mentions, choice)
        return embedding_bag(rows, self.layers[layer], sizes.cumsum(0) - sizes)

    def alignments(self, mentions: list[MentionContext], choices: Sequence[Choice]) -> list[Tensor]:
        """For each choice: how well, on average, the row's words match among the column's."""
        rows, sizes = zip(*(self._rows(mentions, choice) for choice in choices), strict=True)
        used, renumbered = torch.cat(rows).unique(return_inverse=True)
        rows = renumbered.split([len(chosen) for chosen in rows])
        unit = normalize(self.layers[len(self.layers) // 2, used], eps=1e-4)
        padded_unit = torch.cat([unit, torch.zeros(1, unit.shape[1])]).numpy()  # faster on AMD
        grids = [_padded(*both, len(used)) for both in zip(rows, sizes, strict=True)]

        best = torch.empty(len(choices), len(used), len(mentions))
        for start in range(0, len(used), WORDS_PER_PASS):
            some = padded_unit[:-1][start : start + WORDS_PER_PASS]
            cosines = torch.from_numpy(padded_unit @ some.T)
            for table, grid in zip(best, grids, strict=True):
                highest = torch.zeros(len(mentions), cosines.shape[1])
                for column in grid:
                    torch.maximum(highest, cosines.index_select(0, column), out=highest)
                table[start : start + WORDS_PER_PASS] = highest.T
        return [
            embedding_bag(chosen, table, size.cumsum(0) - size)
            for chosen, size, table in zip(rows, sizes, best, strict=True)
        ]

    def _rows(self, mentions: list[MentionContext], choice: Choice) -> tuple[Tensor, Tensor]:
        """The chosen rows of the table, mention after mention, and how many each has."""
        sizes = np.array([len(positions) for positions in choice])
        starts = np.repeat([self._starts[m.place.sentence] for m in mentions], sizes)
        rows = starts + np.fromiter(chain.from_iterable(choice), np.int64)
        return torch.from_numpy(rows), torch.from_numpy(sizes)


def _padded(rows: Tensor, sizes: Tensor, filler: int) -> Tensor:
    """[most rows of any mention, mentions]."""
    real = torch.arange(int(sizes.max())) < sizes[:, None]
    return torch.full(real.shape, filler).masked_scatter(real, rows).T.contiguous()
