"""Scoring and clustering the mention pairs of each block. Finished blocks are kept."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.linking.memo import remembered_links
from corefweave.components.links import join_links
from corefweave.components.pairs.block_linker import BlockLinker, PairModels
from corefweave.components.pairs.decisions import Decision
from corefweave.components.state import State
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import EFFORTS, Effort, ModelSettings
from corefweave.documents import Kind
from corefweave.nn.parallel import in_parallel
from corefweave.storage.files import digest
from corefweave.storage.memo import is_remembered
from corefweave.storage.tables import LINKS
from corefweave.text.collection import Block, Collection


class PairLinker(Component):
    unit = "group"
    needs = ("mentions", "group")
    adds = ("links", "block")
    efforts = EFFORTS
    words_per_second = 25

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        settings = files.settings(ModelSettings)
        self.encoders = settings.encoders(effort)
        self._decisions = files.read(f"decisions.{effort}", dict[Kind, Decision])
        synonyms = files.read("synonyms", list[tuple[str, str]])
        self._models = PairModels(files.folder, settings, effort, synonyms)

    def __call__(self, state: State, runtime: Runtime) -> State:
        collection, most = state.collection, self._models.settings.subtopics.block_mentions
        blocks = make_blocks(collection, state.document_attributes["group"], most)
        override = {} if runtime.threshold is None else {"threshold": runtime.threshold}
        decisions = {kind: d.model_copy(update=override) for kind, d in self._decisions.items()}
        keys = {block.number: _block_key(collection, block) for block in blocks}
        block_of = np.zeros(len(collection.mentions), int)
        for block in blocks:
            block_of[block.mentions] = block.number
        blocks = [block for block in blocks if len(block.mentions) > 1]

        @cache
        def linker() -> BlockLinker:
            encodings = [runtime.vectors(collection, encoder) for encoder in self.encoders]
            return BlockLinker(self._models, collection, encodings)

        def link(block: Block) -> Iterator[tuple]:
            return linker().links(block, decisions)[list(LINKS)].itertuples(index=False)

        def link_once(block: Block) -> list[tuple]:
            key = keys[block.number]
            return remembered_links(runtime.memo, key, block.mentions, lambda: link(block))

        waiting = [b for b in blocks if not is_remembered(runtime.memo, keys[b.number])]
        if waiting:
            linker()  # here, where the encoders have every core
        linked = in_parallel(link_once, waiting, "Linking blocks of mentions")
        fresh = {block.number: rows for rows, block in zip(linked, waiting, strict=True)}
        every = (fresh[b.number] if b.number in fresh else link_once(b) for b in blocks)
        tables = (pd.DataFrame(rows, columns=list(LINKS)) for rows in every)
        return state.add(join_links(tables), mentions={"block": block_of.tolist()})


def _block_key(collection: Collection, block: Block) -> str:
    """All that a block's links depend on, and nothing of its place in the collection."""
    sentences = [collection.sentences[number] for number in block.sentences]
    documents = sorted({sentence.document for sentence in sentences})
    mentions = [collection.mentions[mention] for mention in block.mentions]
    return digest(
        [
            [(collection.documents[d].text, collection.documents[d].sentences) for d in documents],
            [(documents.index(s.document), s.offsets[0], len(s.words)) for s in sentences],
            [(documents.index(s.document), s.span, s.kind) for s in mentions],
        ]
    )
