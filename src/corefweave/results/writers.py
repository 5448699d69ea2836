"""How each file of a result is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from operator import call
from pathlib import Path

import numpy as np

from corefweave.documents import Document, Kind
from corefweave.formats import corefud
from corefweave.formats import result_files as files
from corefweave.formats.conll import write_conll
from corefweave.formats.corefud_writer import write_corefud
from corefweave.formats.jsonl import write_documents, write_lines
from corefweave.formats.result_files import EXTRAS
from corefweave.formats.rucoco import write_rucoco
from corefweave.formats.xlsx import Table, write_workbook
from corefweave.nn.processes import in_processes
from corefweave.results.annotated import annotated_documents, annotated_lines, tokenised
from corefweave.results.changes import change_table
from corefweave.results.graph import write_graph
from corefweave.results.page import write_page
from corefweave.results.quotes import quote_table
from corefweave.results.result import Result
from corefweave.results.rewriting import rewritten
from corefweave.results.saved import Notes, Singletons
from corefweave.results.store.files import seal_of, write_store
from corefweave.results.store.rows import rows_of, values_of
from corefweave.results.stories import story_document_table, story_table
from corefweave.results.tables import (
    chain_document_table,
    chain_table,
    mention_tables,
    unread_table,
    write_csv,
)
from corefweave.storage.tables import write_arrow


def extras_for(documents: Sequence[Document], asked: Mapping[str, bool]) -> list[str]:
    """Those that were asked for, and CoNLL-U if that is what came in."""
    came_as_conllu = any(hasattr(document, corefud.KEY) for document in documents)
    return [extra for extra in EXTRAS if asked[extra] or (extra == "conllu" and came_as_conllu)]


class Writer:
    """`removed` has the versions of the documents that were taken out."""

    def __init__(
        self, result: Result, singletons: Singletons, extras: Sequence[str], removed: list[str]
    ) -> None:
        self._result, self._store = result, result.store
        self._singletons, self._extras, self._removed = singletons, extras, removed
        self._is_shown = result.store.is_shown | (singletons == "keep")
        self._stories = result.stories  # made here, so that no worker sorts the mentions again

    def write(self, folder: Path, names: Sequence[str]) -> None:
        """The notes come last, since they seal the store."""
        writers, store = self._writers(), self._store
        tasks = [partial(writers[name], folder / name) for name in names if name in writers]
        if self._result.ledger.recipe:
            tasks.append(partial(write_store, folder, store))
        list(in_processes(call, tasks, "Saving", len(store.mentions)))
        (folder / files.NOTES_FILE).write_bytes(self._notes(folder).model_dump_json().encode())

    def _writers(self) -> dict[str, Callable[[Path], None]]:
        store, documents = self._store, partial(annotated_documents, self._store)
        tables = {f"{name}.csv": table for name, table in self._tables().items()} | {
            files.UNREAD_FILE: partial(unread_table, store),
            files.CHANGES_FILE: partial(change_table, self._result.changes or ()),
            files.QUOTES_FILE: partial(quote_table, store),
        }
        return {
            files.DOCUMENTS_FILE: lambda path: write_lines(path, annotated_lines(store)),
            files.MENTIONS_FILE: self._write_mentions,
            files.PAGE_FILE: partial(write_page, result=self._result),
            **{name: partial(_write_table, table=table) for name, table in tables.items()},
            files.ENTITIES_FILE: partial(self._write_conll, kind="entity"),
            files.EVENTS_FILE: partial(self._write_conll, kind="event"),
            files.RUCOCO_FOLDER: lambda path: write_rucoco(path, list(documents())),
            EXTRAS["xlsx"]: lambda path: write_workbook(path, self._sheets()),
            EXTRAS["resolved_text"]: lambda path: write_documents(path, rewritten(store)),
            EXTRAS["conllu"]: lambda path: write_corefud(path, documents(), store.language),
            EXTRAS["graphml"]: lambda path: write_graph(path, store, self._is_shown),
        }

    def _write_mentions(self, path: Path) -> None:
        pieces = mention_tables(self._store, self._store.by_chain)
        write_arrow(path, next(pieces), pieces)

    def _write_conll(self, path: Path, kind: Kind) -> None:
        write_conll(path, tokenised(self._store, kind))

    def _tables(self) -> dict[str, Callable[[], Table]]:
        store, stories = self._store, self._stories
        tables = (
            partial(chain_table, store, self._is_shown),
            partial(story_table, store, stories),
            partial(chain_document_table, store, self._is_shown),
            partial(story_document_table, store, stories),
        )
        return dict(zip(files.TABLES, tables, strict=True))

    def _sheets(self) -> dict[str, Table]:
        pieces = list(mention_tables(self._store, self._store.members(self._is_shown)))
        rows: Iterator[tuple] = (row for piece in pieces for row in rows_of(piece))
        sheets = {name: table() for name, table in self._tables().items()}
        return sheets | {"mentions": (pieces[0].column_names, rows)}

    def _notes(self, folder: Path) -> Notes:
        result, store = self._result, self._store

        def ids(flag: str, among: np.ndarray) -> list[str]:
            return values_of(store.chains["id"].filter(store.chains[flag].to_numpy() & among))

        return Notes(
            language=store.language.code,
            scope=result.scope,
            given={
                d.id: [m.model_dump(mode="json", exclude_unset=True) for m in d.mentions]
                for d in store.inputs
                if d.mentions is not None
            },
            extras=list(self._extras),
            stories=[asdict(story) for story in self._stories],
            minor=ids("is_minor", store.sizes > 1),
            named=ids("is_named", self._is_shown),
            options=result.options.model_copy(update={"singletons": self._singletons}),
            removed=self._removed,
            successors=dict(result.successors),
            ledger=result.ledger,
            seal=seal_of(folder),
        )


def _write_table(path: Path, table: Callable[[], Table]) -> None:
    write_csv(path, table())
