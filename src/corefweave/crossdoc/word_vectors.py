"""Vectors for any choice of words in each mention's sentence."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.crossdoc.mentions import Described
from corefweave.text.vectors import Vectors

WORDS_PER_PASS = 1024  # a table of all words against all could take gigabytes


class WordVectors:
    """The words of the mentions' sentences, as one table of [words, layers, width]."""

    def __init__(self, mentions: list[Described], encoding: Vectors) -> None:
        tables, self._starts, size = [], {}, 0
        for sentence in dict.fromkeys(m.site.sentence for m in mentions):
            tables.append(encoding[sentence].word_vectors())
            self._starts[sentence] = size
            size += len(tables[-1])
        table = torch.cat(tables)
        # A few dimensions of an encoder dwarf the rest, and would decide every cosine.
        self.table = (table - table.mean(0)) / (table.std(0, correction=0) + 0.2 * table.std())
        self._mentions = mentions
        self.of_mentions = self.mean(
            [range(m.site.words.start, m.site.words.stop) for m in mentions]
        )

    def rows(self, positions: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Each mention's sentence positions as padded rows of the table, and their mask."""
        rows = torch.nn.utils.rnn.pad_sequence(
            [
                torch.tensor([self._starts[m.site.sentence] + p for p in own] or [-1])
                for m, own in zip(self._mentions, positions, strict=True)
            ],
            batch_first=True,
            padding_value=-1,
        )
        return rows.clamp(min=0), rows >= 0

    def mean(self, positions: Sequence[Sequence[int]]) -> Tensor:
        rows, mask = self.rows(positions)
        weights = mask / mask.sum(1, keepdim=True).clamp(min=1)
        means = torch.nn.functional.embedding_bag(
            rows, self.table.flatten(1), mode="sum", per_sample_weights=weights
        )
        return means.unflatten(1, self.table.shape[1:])

    def alignment(self, positions: Sequence[Sequence[int]]) -> Tensor:
        """How well, on average, the row's words find a match among the column's."""
        rows, mask = self.rows(positions)
        used, rows = rows.unique(return_inverse=True)
        unit = normalize(self.table[used, self.table.shape[1] // 2], eps=1e-4)
        parts = []
        for some in unit.split(WORDS_PER_PASS):
            cosines, best = unit @ some.T, torch.zeros(len(rows), len(some))
            for column in range(rows.shape[1]):
                best = torch.maximum(best, cosines[rows[:, column]] * mask[:, column, None])
            parts.append(best)
        best = torch.cat(parts, dim=1)  # [mentions, words]
        weights = mask / mask.sum(1, keepdim=True).clamp(min=1)
        return torch.zeros_like(best).scatter_add(1, rows, weights) @ best.T
