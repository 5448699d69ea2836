"""How stages store EDUs, trees and a model's state."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from corefweave.components.state import Attributes, State
from corefweave.discourse.segmenter import Segments
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.storage import tables
from corefweave.storage.spill import Spilled
from corefweave.text.collection import Collection
from corefweave.text.lang import Language
from corefweave.text.rst import Node, Tree


def write_trees(folder: Path, segments: Segments, trees: Mapping[tuple[int, ...], Tree]) -> None:
    tables.write_table(folder / "segments.parquet", sorted(segments.items()), tables.SEGMENTS)
    rows = [
        (text, *([getattr(node, field) for node in tree] for field in Node._fields))
        for text, tree in trees.items()
    ]
    tables.write_table(folder / "trees.parquet", rows, tables.TREES)


def read_trees(folders: Sequence[Path]) -> tuple[Segments, dict[tuple[int, ...], Tree]]:
    segments = tables.read_shards(folders, "segments.parquet").itertuples(index=False)
    trees = tables.read_shards(folders, "trees.parquet").itertuples(index=False)
    return (
        {sentence: list(starts) for sentence, starts in segments},
        {text: list(map(Node, *fields)) for text, *fields in trees},
    )


def write_state(folder: Path, state: State) -> None:
    ids = [document.id for document in state.collection.documents]
    write_documents(folder / "documents.jsonl", state.collection.documents)
    tables.write_table(folder / "links.parquet", state.links, tables.LINKS)
    tables.write_table(folder / "includes.parquet", list(state.includes), tables.INCLUDES)
    write_attributes(folder / "groups.parquet", ids, state.document_attributes)
    owners = [ids[mention.document] for mention in state.collection.mentions]
    write_attributes(folder / "sites.parquet", owners, state.mention_attributes)


def read_state(folder: Path, language: Language) -> State:
    collection = Collection(read_documents(folder / "documents.jsonl"), language)
    return State(
        collection,
        tables.read_table(folder / "links.parquet"),
        list(tables.read_table(folder / "includes.parquet").itertuples(False, None)),
        read_attributes(folder / "groups.parquet", collection),
        _columns(folder / "sites.parquet")[1],
    )


def write_attributes(path: Path, documents: Sequence[str], attributes: Attributes) -> None:
    """A row for each document, or for each mention. The values show each attribute's type."""
    columns = {
        name: [bytes(value) if isinstance(value, Spilled) else value for value in values]
        for name, values in attributes.items()
    }
    tables.write_arrow(path, pa.table({"document": pa.array(documents, pa.string()), **columns}))


def read_attributes(path: Path, collection: Collection) -> Attributes:
    """Those of the collection's documents."""
    documents, attributes = _columns(path)
    row_of = {name: row for row, name in enumerate(documents)}
    rows = [row_of[document.id] for document in collection.documents]
    return {name: [values[row] for row in rows] for name, values in attributes.items()}


def _columns(path: Path) -> tuple[list[str], Attributes]:
    columns = tables.read_arrow(path).to_pydict()
    return columns.pop("document"), columns
