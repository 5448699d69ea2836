"""The cheap scorer of mention pairs, from a table of pairs to a table of pairs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from corefweave.components.agglomeration import products
from corefweave.components.groups import grouped
from corefweave.components.linking.features import Features
from corefweave.components.linking.scorer import Rounds
from corefweave.components.linking.second_round import Places, second_columns
from corefweave.components.linking.stored import open_rounds
from corefweave.components.linking.table import block_pairs, join_pairs
from corefweave.components.pairs.contexts import MentionContext, mention_features
from corefweave.components.pairs.features import block_features
from corefweave.encoders.vectors import Vectors
from corefweave.storage.arrays import read_arrays, write_arrays
from corefweave.storage.progress import progress
from corefweave.text.collection import Block, Collection
from corefweave.text.tfidf import document_views


class Scorer:
    def __init__(self, rounds: Rounds) -> None:
        self.rounds = rounds

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(open_rounds(read_arrays(path)))

    def save(self, path: Path) -> None:
        write_arrays(path, self.rounds.arrays())

    def first_round(
        self, collection: Collection, blocks: Sequence[Block], encodings: Sequence[Vectors]
    ) -> pd.DataFrame:
        tables = []
        for block in progress(blocks, "Scoring pairs"):
            features = block_features(collection, block, encodings)
            logits = self.rounds.first.logits(features)
            tables.append(block_pairs(collection, block, features.ends, logits))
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
                logits[rows] = self.rounds.second.logits(
                    second_features(collection, block, pairs.iloc[rows]),
                    (folds or {}).get(block.number),
                )
        return pairs.assign(logit=logits)


def second_features(collection: Collection, block: Block, pairs: pd.DataFrame) -> Features:
    ends = np.searchsorted(block.mentions, pairs[["first", "second"]].to_numpy())
    around = second_columns(places_of(collection, block), ends, pairs.logit.to_numpy(np.float32))
    mentions = [MentionContext(collection, collection.mentions[m]) for m in block.mentions]
    return Features(ends, around, mention_features(mentions), np.zeros((len(mentions), 0)))


def places_of(collection: Collection, block: Block) -> Places:
    mentions = [collection.mentions[number] for number in block.mentions]
    rows = [(m.sentence, m.document, m.kind, m.words.start) for m in mentions]
    runs = grouped(block.sentences, lambda number: collection.sentences[number].document)
    views = document_views(collection, [runs[d] for d in sorted({m.document for m in mentions})])
    likeness = np.mean([products(view) for view in views.values()], axis=0)
    return Places(*map(np.array, zip(*rows, strict=True)))._replace(likeness=likeness)
