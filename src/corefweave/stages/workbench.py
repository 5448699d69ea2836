"""The train and dev documents, as the stages that train and tune see them. Test is not here."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.subtopics import Block
from corefweave.tables import read_table
from corefweave.text.collection import Collection
from corefweave.text.vectors import Vectors
from corefweave.training import Run


class Workbench:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.run = Run(job.config.seed, job.scratch)
        documents = read_documents(job.input("corpus") / "documents.jsonl")
        self.collection = Collection(d for d in documents if d.split in ("train", "dev"))

    @cached_property
    def blocks(self) -> list[Block]:
        rows = read_table(self.job.input("subtopics") / "blocks.parquet").itertuples(index=False)
        return [
            Block(row.number, row.subtopic, list(row.sentences), list(row.sites)) for row in rows
        ]

    def blocks_of(self, split: str) -> list[Block]:
        return [block for block in self.blocks if self._site_splits[block.sites[0]] == split]

    def sites_of(self, split: str) -> Sequence[int]:
        return np.flatnonzero(self._site_splits == split).tolist()

    def pairs_of(self, split: str, pairs: pd.DataFrame) -> pd.DataFrame:
        return pairs[self._site_splits[pairs["first"]] == split]

    def vectors(self) -> Vectors:
        folders = self.job.scratch, *self.job.inputs("vectors")
        return Vectors(self.collection, self.job.config.discourse_encoder, *folders)

    def fast_vectors(self) -> Vectors:
        folders = self.job.scratch, *self.job.inputs("fast_vectors")
        return Vectors(self.collection, self.job.config.fast_encoder, *folders)

    @cached_property
    def _site_splits(self) -> np.ndarray:
        return np.array(
            [self.collection.documents[site.document].split for site in self.collection.sites]
        )
