"""The train and dev documents, as the stages that train and tune see them. Test is not here."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from corefweave.encoders.vectors import Vectors
from corefweave.nn.training import Run
from corefweave.storage.tables import read_table
from corefweave.text.collection import Block, Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import STAGES


class TrainingData:
    def __init__(self, context: StageContext) -> None:
        self.context = context
        self.run = Run(context.config.seed, context.scratch)
        documents = (document for document in context.documents() if document.split != "test")
        self.collection = Collection(documents, context.language)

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

    @cached_property
    def vectors(self) -> Vectors:
        stage = "vectors" if self.context.source == "corpus" else "document_vectors"
        return stored_vectors(self.context, self.collection, stage)

    @cached_property
    def fast_vectors(self) -> Vectors:
        return stored_vectors(self.context, self.collection, "fast_vectors")

    @cached_property
    def _mention_splits(self) -> np.ndarray:
        return np.array(
            [self.collection.documents[m.document].split for m in self.collection.mentions]
        )


def stored_vectors(context: StageContext, collection: Collection, stage: str) -> Vectors:
    """Those that an input has encoded."""
    encoder = getattr(context.config, STAGES[stage].sections[0])
    return Vectors(collection, encoder, context.scratch, *context.inputs(stage))


def stored_subtopics(context: StageContext, collection: Collection, stage: str) -> list[int]:
    subtopic_of = dict(read_table(context.input(stage) / "subtopics.parquet").to_numpy())
    return [subtopic_of[document.id] for document in collection.documents]
