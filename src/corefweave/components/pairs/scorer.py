"""The cheap scorer: small networks over pair features, in two rounds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self, cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from corefweave.components.pairs.contexts import MentionContext, mention_features
from corefweave.components.pairs.features import Features, block_features
from corefweave.components.pairs.neighbours import neighbour_features
from corefweave.components.pairs.table import block_pairs, join_pairs
from corefweave.config import ScorerSettings
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import batch_tokens, device
from corefweave.nn.layers import Standardise, feed_forward
from corefweave.nn.weights import load_weights, read_tensors
from corefweave.storage.progress import progress
from corefweave.text.collection import Block, Collection

HOPELESS_LOGIT = -5.8  # a pair that one network scores below this is not shown to the others


class PairNetwork(nn.Module):
    def __init__(self, pairs: int, mentions: int, vectors: int, settings: ScorerSettings) -> None:
        super().__init__()
        mention_width, vector_width = settings.mention_width, settings.vector_width
        self.pair_scale, self.mention_scale = Standardise(pairs), Standardise(mentions)
        self.vector = (
            nn.Sequential(
                nn.Dropout(0.5), nn.Linear(vectors, vector_width), nn.Tanh(), nn.Dropout(0.2)
            )
            if vectors
            else nn.Identity()
        )
        self.mention = nn.Linear(mentions + vector_width * bool(vectors), mention_width)
        hidden = settings.width // 2
        inner = feed_forward(pairs + 2 * mention_width, settings.width, hidden, settings.dropout)
        self.pair = nn.Sequential(inner, nn.GELU(), nn.Linear(hidden, 1))

    def forward(self, features: Features, rows: Tensor) -> Tensor:
        used, index = features.ends[rows].unique(return_inverse=True)
        return self._score(features.pairs[rows], *self._embed(features, used)[index.T])

    def score_all(self, features: Features, rows: Tensor) -> Tensor:
        """As `forward`, for many rows: a few at a time, which keeps them in a CPU's cache."""
        mentions = self._embed(features, slice(None))
        logits = [
            self._score(
                features.pairs.index_select(0, batch),
                *(mentions.index_select(0, end) for end in features.ends.index_select(0, batch).T),
            )
            for batch in rows.split(batch_tokens())
        ]
        return torch.cat(logits)

    def _embed(self, features: Features, used: Tensor | slice) -> Tensor:
        alone = self.mention_scale(features.mentions[used]), self.vector(6 * features.vectors[used])
        return nn.functional.gelu(self.mention(torch.cat(alone, dim=1)))

    def _score(self, pairs: Tensor, one: Tensor, other: Tensor) -> Tensor:
        together = self.pair_scale(pairs), one + other, one * other
        return self.pair(torch.cat(together, dim=1))[:, 0].float()


class Round(nn.ModuleList):
    """A network per fold. New pairs get their mean; a training pair, the one that never saw it."""

    def __init__(self, pairs: int, mentions: int, vectors: int, settings: ScorerSettings) -> None:
        super().__init__(
            PairNetwork(pairs, mentions, vectors, settings) for _ in range(settings.folds)
        )

    @torch.no_grad()
    def logits(self, features: Features, fold: int | None = None) -> np.ndarray:
        networks = cast(list[PairNetwork], list(self) if fold is None else [self[fold]])
        ends, pairs, mentions, vectors = (tensor.to(device()) for tensor in features[:4])
        features = Features(ends, pairs, mentions, vectors)
        logits = networks[0].score_all(features, torch.arange(len(features.ends), device=device()))
        rows = (logits > HOPELESS_LOGIT).nonzero()[:, 0]
        others = (network.score_all(features, rows) for network in networks[1:])
        logits[rows] = torch.stack([logits[rows], *others]).mean(0)
        return logits.cpu().numpy()


class Scorer(nn.Module):
    def __init__(self, first: Round, second: Round) -> None:
        super().__init__()
        self.first, self.second = first, second

    @classmethod
    def load(cls, path: Path, settings: ScorerSettings) -> Self:
        sizes = {name: tensor.shape[-1] for name, tensor in read_tensors(path).items()}

        def make(name: str) -> Round:
            pairs, mentions = (sizes[f"{name}.0.{part}_scale.mean"] for part in ("pair", "mention"))
            return Round(pairs, mentions, sizes.get(f"{name}.0.vector.1.weight", 0), settings)

        return load_weights(cls(make("first"), make("second")), path)

    def first_round(
        self, collection: Collection, blocks: Sequence[Block], encodings: Sequence[Vectors]
    ) -> pd.DataFrame:
        tables = []
        for block in progress(blocks, "Scoring pairs"):
            features = block_features(collection, block, encodings)
            tables.append(
                block_pairs(collection, block, features.ends.numpy(), self.first.logits(features))
            )
        return join_pairs(tables)

    def second_round(
        self,
        collection: Collection,
        blocks: Sequence[Block],
        pairs: pd.DataFrame,
        folds: Mapping[int, int] | None = None,
    ) -> pd.DataFrame:
        """The pairs scored again, in the light of the scores around them. A training block, which
        `folds` has by its number, gets the one network that never saw it."""
        logits = pairs.logit.to_numpy().copy()
        rows_of = pairs.groupby("block").indices
        for block in progress(blocks, "Scoring pairs again"):
            if block.number in rows_of:
                rows = rows_of[block.number]
                logits[rows] = self.second.logits(
                    second_features(collection, block, pairs.iloc[rows]),
                    (folds or {}).get(block.number),
                )
        return pairs.assign(logit=logits)


def second_features(collection: Collection, block: Block, pairs: pd.DataFrame) -> Features:
    mentions = [collection.mentions[mention] for mention in block.mentions]
    index = torch.from_numpy(np.searchsorted(block.mentions, pairs[["first", "second"]].to_numpy()))
    around, columns = neighbour_features(mentions, index, torch.tensor(pairs.logit.to_numpy()))
    alone = mention_features([MentionContext(collection, mention) for mention in mentions])
    return Features(index, around, alone, torch.zeros(len(mentions), 0), columns)
