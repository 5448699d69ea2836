"""The train and dev documents, as the stages that train and tune see them. Test is not here."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from corefweave.encoders.vectors import Vectors
from corefweave.formats.jsonl import read_documents
from corefweave.nn.training import Run
from corefweave.storage.tables import read_table
from corefweave.text.collection import Block, Collection
from corefweave.workflow.context import StageContext


class TrainingData:
    def __init__(self, context: StageContext) -> None:
        self.context = context
        self.run = Run(context.config.seed, context.scratch)
        documents = read_documents(context.input("corpus") / "documents.jsonl")
        self.collection = Collection(d for d in documents if d.split in ("train", "dev"))

    @cached_property
    def blocks(self) -> list[Block]:
        rows = read_table(self.context.input("subtopics") / "blocks.parquet").itertuples(
            index=False
        )
        return [
            Block(row.number, row.subtopic, list(row.sentences), list(row.sites)) for row in rows
        ]

    def blocks_of(self, split: str) -> list[Block]:
        return [block for block in self.blocks if self._mention_splits[block.mentions[0]] == split]

    def mentions_of(self, split: str) -> Sequence[int]:
        return np.flatnonzero(self._mention_splits == split).tolist()

    def pairs_of(self, split: str, pairs: pd.DataFrame) -> pd.DataFrame:
        return pairs[self._mention_splits[pairs["first"]] == split]

    def vectors(self) -> Vectors:
        folders = self.context.scratch, *self.context.inputs("vectors")
        return Vectors(self.collection, self.context.config.discourse_encoder, *folders)

    def fast_vectors(self) -> Vectors:
        folders = self.context.scratch, *self.context.inputs("fast_vectors")
        return Vectors(self.collection, self.context.config.fast_encoder, *folders)

    @cached_property
    def _mention_splits(self) -> np.ndarray:
        return np.array(
            [
                self.collection.documents[mention.document].split
                for mention in self.collection.mentions
            ]
        )
