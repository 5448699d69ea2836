"""A store in a result's folder. It only saves work, so one that cannot be trusted is not read."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from corefweave.documents import Document
from corefweave.formats.result_files import DOCUMENTS_FILE, STORE_FOLDER
from corefweave.results.store.schemas import TABLES
from corefweave.results.store.store import Store
from corefweave.storage.files import digest, file_digest
from corefweave.storage.paging import paged_columns
from corefweave.storage.tables import open_parquet, write_arrow
from corefweave.text.lang import Language

_PATHS: Mapping[str, Path] = {name: Path(STORE_FOLDER, f"{name}.parquet") for name in TABLES}


def store_files(folder: Path) -> Iterator[Path]:
    return (folder / path for path in _PATHS.values())


def write_store(folder: Path, store: Store) -> None:
    for name, path in _PATHS.items():
        write_arrow(folder / path, getattr(store, name))


def seal_of(folder: Path) -> str | None:
    """A digest of the tables, of their columns in this version, and of the documents."""
    paths = [folder / DOCUMENTS_FILE, *store_files(folder)]
    if not all(map(Path.is_file, paths)):
        return None
    columns = [f"{name}: {kind}" for table in TABLES.values() for name, kind in table.items()]
    return digest([*map(file_digest, paths), columns])


def read_store(folder: Path, inputs: list[Document], language: Language) -> Store:
    tables = {name: _read(folder / path, pa.schema(TABLES[name])) for name, path in _PATHS.items()}
    return Store(language, inputs, **tables)


def _read(path: Path, schema: pa.Schema) -> pa.Table:
    with open_parquet(path) as file:
        return paged_columns((file.read([f.name])[0].cast(f.type) for f in schema), schema)
