"""How the jobs of a sharded run hand on a model's state."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from corefweave.components.state import Attributes, State, gather
from corefweave.documents import BareMentions, Document
from corefweave.formats.jsonl import each_document, write_documents
from corefweave.storage import tables
from corefweave.storage.columns import Column, page
from corefweave.storage.spill import Spill, Spilled
from corefweave.text.collection import Collection
from corefweave.text.lang import Language

DOCUMENTS_AT_ONCE = 100  # each with its mentions' vectors
MENTIONS_AT_ONCE = 50_000
LINKS = tables.LINKS | {"score": pa.float64()}  # so that confidences round as a single run's do


def write_state(folder: Path, state: State) -> None:
    ids = [document.id for document in state.collection.documents]
    _write_documents(folder, state.collection.documents)
    tables.write_table(folder / "links.parquet", state.links, LINKS)
    tables.write_table(folder / "includes.parquet", list(state.includes), tables.INCLUDES)
    write_attributes(folder / "groups.parquet", ids, state.document_attributes)
    _write_columns(folder / "sites.parquet", state.mention_attributes, MENTIONS_AT_ONCE)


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


def _write_documents(folder: Path, documents: Sequence[Document]) -> None:
    """Found mentions go apart, as numbers, since JSON would make an object of each."""
    every: dict[str, object] = {document.id: document.mentions for document in documents}
    found = {name: some for name, some in every.items() if isinstance(some, BareMentions)}
    columns = [list(found), [np.asarray(mentions.numbers) for mentions in found.values()]]
    tables.write_arrow(folder / "found.parquet", pa.table(columns, schema=pa.schema(tables.FOUND)))
    plain = (d.model_copy(update={"mentions": ()}) if d.id in found else d for d in documents)
    write_documents(folder / "documents.jsonl", plain)


def _documents(folder: Path) -> Iterator[Document]:
    names, numbers = tables.read_arrow(folder / "found.parquet").columns
    found = dict(zip(names.to_pylist(), numbers, strict=True))
    for document in each_document(folder / "documents.jsonl"):
        if document.id in found:
            mentions = BareMentions(array("i", found[document.id].as_py()))
            document = document.model_copy(update={"mentions": mentions})
        yield document


def _state(folder: Path, collection: Collection, spill: Spill) -> State:
    return State(
        collection,
        tables.read_table(folder / "links.parquet"),
        list(tables.read_table(folder / "includes.parquet").itertuples(False, None)),
        read_attributes(folder / "groups.parquet", collection, spill),
        _read_columns(folder / "sites.parquet", spill),
    )


def write_attributes(path: Path, documents: Sequence[str], attributes: Attributes) -> None:
    _write_columns(path, {"document": documents, **attributes}, DOCUMENTS_AT_ONCE)


def read_attributes(path: Path, collection: Collection, spill: Spill) -> Attributes:
    """Those of the collection's documents."""
    attributes = _read_columns(path, spill)
    row_of = {name: row for row, name in enumerate(attributes.pop("document"))}
    rows = [row_of[document.id] for document in collection.documents]
    return {name: [values[row] for row in rows] for name, values in attributes.items()}


def _write_columns(path: Path, attributes: Attributes, rows_at_once: int) -> None:
    """A column's values show its type."""

    def stored(values: Iterable) -> list:
        return [bytes(value) if isinstance(value, Spilled) else value for value in values]

    def piece(first: int) -> pa.Table:
        rows = slice(first, first + rows_at_once)
        return pa.table([stored(values[rows]) for values in attributes.values()], schema=schema)

    schema = pa.schema({name: _type_of(values) for name, values in attributes.items()})
    firsts = range(0, max(map(len, attributes.values()), default=0), rows_at_once)
    tables.write_arrow(path, schema.empty_table(), map(piece, firsts))


def _type_of(values: Sequence) -> pa.DataType:
    return pa.infer_type([b"" if isinstance(value, Spilled) else value for value in set(values)])


def _read_columns(path: Path, spill: Spill) -> dict[str, Column]:
    def held(value: Any) -> Any:
        kind = type(value)
        return tuple(value) if kind is list else spill.keep(value) if kind is bytes else value

    with tables.open_parquet(path) as file:
        columns = {name: Column[Any]() for name in file.schema_arrow.names}
        for piece in map(file.read_row_group, range(file.num_row_groups)):
            for name, values in piece.to_pydict().items():
                columns[name].extend(map(held, values))
    page(columns.values())
    return columns
