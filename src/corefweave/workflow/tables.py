"""How stages store EDUs, trees and a model's state."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from corefweave.components.state import Attributes, State, gather
from corefweave.discourse.segmenter import Segments
from corefweave.documents import BareMentions, Document, mention_places
from corefweave.formats.jsonl import each_document, write_documents
from corefweave.storage import tables
from corefweave.storage.columns import Column
from corefweave.storage.spill import Spill, Spilled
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


def read_state(folder: Path, language: Language, scratch: Path) -> State:
    """Vectors go to a file in `scratch`."""
    return _state(folder, Collection(_documents(folder), language), Spill(scratch))


def read_states(
    folders: Sequence[Path], ids: Sequence[str], language: Language, scratch: Path
) -> State:
    """What they know together of the documents with these `ids`. Each is read in its turn."""
    found: dict[str, Document] = {}
    for document in (document for folder in folders for document in _documents(folder)):
        found.setdefault(document.id, document)
    whole, spill = Collection(map(found.__getitem__, ids), language), Spill(scratch)
    parts = (_state(f, Collection(_documents(f), language, whole), spill) for f in folders)
    return gather(whole, parts)


def _documents(folder: Path) -> Iterator[Document]:
    for document in each_document(folder / "documents.jsonl"):
        keys = {key for mention in document.mentions or () for key in mention.model_fields_set}
        if keys == {"start", "end", "kind"}:
            bare = BareMentions.at(mention_places(document))
            document = document.model_copy(update={"mentions": bare})
        yield document


def _state(folder: Path, collection: Collection, spill: Spill) -> State:
    of_documents = {
        name: [spill.keep(value) if isinstance(value, bytes) else value for value in values]
        for name, values in read_attributes(folder / "groups.parquet", collection).items()
    }
    return State(
        collection,
        tables.read_table(folder / "links.parquet"),
        list(tables.read_table(folder / "includes.parquet").itertuples(False, None)),
        of_documents,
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
    table, columns = tables.read_arrow(path), dict[str, Column]()
    for name in table.column_names:
        values = table[name].to_pylist()
        columns[name] = Column(tuple(value) if type(value) is list else value for value in values)
    return list(columns.pop("document")), columns
