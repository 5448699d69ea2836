"""A trained cross-document model, and its steps from documents to links."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from corefweave.components.joining.joiner import Joiner
from corefweave.components.links import chains_of, join_links, link_table, renumbered
from corefweave.components.mentions.detector import Detector
from corefweave.components.pairs.block_linker import BlockLinker
from corefweave.components.pairs.description import Description
from corefweave.components.subtopics.grouping import cluster_documents, make_blocks, make_groups
from corefweave.config import Effort, ModelSettings
from corefweave.documents import Document
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.nn.parallel import in_parallel
from corefweave.nn.weights import load_weights
from corefweave.storage.files import digest
from corefweave.storage.tables import LINKS, read_table, write_table
from corefweave.text.collection import Block, Collection

JOINING_THRESHOLD = 0.5


class System:
    """Vectors are read from `folders`, and new ones written to the first."""

    def __init__(
        self,
        folder: Path,
        description: Description,
        folders: Sequence[Path],
        effort: Effort,
        threshold: float | None = None,
    ) -> None:
        self.folder, self.description, self.settings = folder, description, description.settings
        self._folders, self._effort, self._threshold = folders, effort, threshold
        self._encoded: tuple[Collection, list[Vectors]] | None = None

    def encode(self, collection: Collection, count: int | None = None) -> list[Vectors]:
        """With the effort's encoders, or the first `count` of them."""
        if self._encoded is None or self._encoded[0] is not collection:
            self._encoded = collection, []
        encodings = self._encoded[1]
        for encoder in self.settings.encoders(self._effort)[len(encodings) : count]:
            encodings.append(Vectors(collection, encoder, *self._folders))
        return encodings

    def with_mentions(self, documents: Sequence[Document]) -> list[Document]:
        return with_mentions(documents, self.folder, self.settings, self._folders)

    def subtopics(self, collection: Collection) -> list[int]:
        settings = self.settings.subtopics
        return cluster_documents(collection, settings.distance, settings.days)

    def groups(self, collection: Collection, subtopics: Sequence[int]) -> list[int]:
        return make_groups(collection, subtopics, self.settings.subtopics.group_documents)

    def links(self, collection: Collection, subtopics: Sequence[int], memo: Path) -> pd.DataFrame:
        links, block_of = self.links_within(collection, self.groups(collection, subtopics), memo)
        return self.with_links_across(collection, subtopics, links, block_of)

    def links_within(
        self, collection: Collection, groups: Sequence[int], memo: Path
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """The links inside blocks, and each mention's block. Finished blocks are kept in `memo`."""
        blocks = make_blocks(collection, groups, self.settings.subtopics.block_mentions)
        override = {} if self._threshold is None else {"threshold": self._threshold}
        decisions = {
            kind: decision.model_copy(update=override)
            for kind, decision in self.description.decisions[self._effort].items()
        }
        paths = [memo / f"{_block_key(collection, block)}.parquet" for block in blocks]
        block_of, tables, waiting = np.zeros(len(collection.mentions), int), {}, []
        for block, path in zip(blocks, paths, strict=True):
            block_of[block.mentions] = block.number
            with suppress(CorefweaveError):  # absent or damaged
                tables[block.number] = renumbered(read_table(path), np.array(block.mentions))
            if block.number not in tables and len(block.mentions) > 1:
                waiting.append(block)

        def link_and_keep(block: Block) -> pd.DataFrame:
            links = linker.links(block, decisions)
            local = {
                end: np.searchsorted(block.mentions, links[end]) for end in ("first", "second")
            }
            write_table(paths[block.number], links.assign(**local), LINKS)
            return links

        if waiting:
            linker = BlockLinker(
                self.folder, self.description, self._effort, collection, self.encode(collection)
            )
            linked = in_parallel(link_and_keep, waiting, "Linking blocks of mentions")
            tables.update(zip((block.number for block in waiting), linked, strict=True))
        return join_links(tables[number] for number in sorted(tables)), block_of

    def with_links_across(
        self,
        collection: Collection,
        subtopics: Sequence[int],
        links: pd.DataFrame,
        block_of: np.ndarray,
    ) -> pd.DataFrame:
        places = {
            (subtopics[s.document], b) for s, b in zip(collection.mentions, block_of, strict=True)
        }
        if len(places) == len({subtopic for subtopic, _ in places}):
            return links
        joins = load_weights(Joiner(), self.folder / "joiner.safetensors").join(
            collection,
            self.encode(collection, 1)[0],
            subtopics,
            block_of,
            chains_of(links, len(collection.mentions)),
            JOINING_THRESHOLD if self._threshold is None else self._threshold,
        )
        return join_links([links, link_table(joins, "joiner")])


def with_mentions(
    documents: Sequence[Document], model: Path, settings: ModelSettings, folders: Sequence[Path]
) -> list[Document]:
    """A document's own mentions are used as given; without that key they are detected."""
    collection = Collection(document for document in documents if document.mentions is None)
    found: list[list] = [[] for _ in collection.documents]
    if collection.sentences:
        vectors = Vectors(collection, settings.fast_encoder, *folders)
        detector = Detector.load(model, settings.detector, vectors)
        found = detector.detect(collection, vectors, range(len(collection.sentences)))
    by_id = {d.id: tuple(own) for d, own in zip(collection.documents, found, strict=True)}
    return [
        d.model_copy(update={"mentions": by_id[d.id]}) if d.id in by_id else d for d in documents
    ]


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
