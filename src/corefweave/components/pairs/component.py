"""Scoring and clustering the mention pairs of each block. Finished blocks are kept."""

from contextlib import suppress

import numpy as np
import pandas as pd

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.links import join_links, renumbered
from corefweave.components.pairs.block_linker import BlockLinker, PairModels
from corefweave.components.pairs.decisions import Decision
from corefweave.components.pairs.second_opinion import LEAST_LINKS, with_missed_links
from corefweave.components.state import State
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import EFFORTS, Effort, ModelSettings
from corefweave.documents import Kind
from corefweave.errors import CorefweaveError
from corefweave.nn.parallel import in_parallel
from corefweave.storage.cache import if_possible
from corefweave.storage.files import digest
from corefweave.storage.tables import LINKS, read_table, write_table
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
        self._fast: PairLinker | None = PairLinker(files, "fast") if effort == "accurate" else None

    def __call__(self, state: State, runtime: Runtime) -> State:
        collection, most = state.collection, self._models.settings.subtopics.block_mentions
        blocks = make_blocks(collection, state.document_attributes["group"], most)
        override = {} if runtime.threshold is None else {"threshold": runtime.threshold}
        decisions = {kind: d.model_copy(update=override) for kind, d in self._decisions.items()}
        assert runtime.memo, "a model with encoders is given a folder"
        paths = [runtime.memo / f"{_block_key(collection, block)}.parquet" for block in blocks]
        block_of, tables, waiting = np.zeros(len(collection.mentions), int), {}, []
        for block, path in zip(blocks, paths, strict=True):
            block_of[block.mentions] = block.number
            with suppress(CorefweaveError):  # absent or damaged
                tables[block.number] = renumbered(read_table(path), np.array(block.mentions))
            if block.number not in tables and len(block.mentions) > 1:
                waiting.append(block)

        def link_and_keep(block: Block) -> pd.DataFrame:
            links = linker.links(block, decisions)
            if self._fast and runtime.threshold is None and len(block.mentions) > LEAST_LINKS:
                fast = BlockLinker(self._fast._models, collection, encodings[:1])
                links = with_missed_links(
                    collection, links, fast.links(block, self._fast._decisions)
                )
            ends = {end: np.searchsorted(block.mentions, links[end]) for end in ("first", "second")}
            with if_possible():
                write_table(paths[block.number], links.assign(**ends), LINKS)
            return links

        if waiting:
            encodings = [runtime.vectors(collection, encoder) for encoder in self.encoders]
            linker = BlockLinker(self._models, collection, encodings)
            linked = in_parallel(link_and_keep, waiting, "Linking blocks of mentions")
            tables.update(zip((block.number for block in waiting), linked, strict=True))
        links = join_links(tables[number] for number in sorted(tables))
        return state.add(links, mentions={"block": block_of.tolist()})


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
