"""What resolving a collection gives."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa

from corefweave.components.state import State
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats import corefud
from corefweave.formats.conll import HEADER, write_conll
from corefweave.formats.corefud_writer import write_corefud
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.formats.rucoco import markup_files, to_markup, write_rucoco
from corefweave.formats.xlsx import Table, write_workbook
from corefweave.results.chains import Chain, make_chains
from corefweave.results.correcting import correct
from corefweave.results.corrections import Correction, write_corrections
from corefweave.results.files import (
    CORRECTIONS_FILE,
    DOCUMENTS_FILE,
    EXTRAS,
    MENTIONS_FILE,
    NOTES_FILE,
    PAGE_FILE,
    TABLES,
)
from corefweave.results.graph import write_graph
from corefweave.results.naming import each_with_chains, earlier_claims, name_chains
from corefweave.results.page import write_page
from corefweave.results.rewriting import Rewriter
from corefweave.results.saved import Notes, SavedResult
from corefweave.results.stories import Story, make_stories, story_document_table, story_table
from corefweave.results.tables import chain_document_table, chain_table, mention_table, write_csv
from corefweave.storage.files import holding, json_text, replacing_together
from corefweave.storage.progress import progress
from corefweave.storage.tables import write_arrow
from corefweave.text.dates import document_dates
from corefweave.text.duplicates import find_duplicates

Writers = dict[str, Callable[[Path], object]]  # by the name of the file


class Resolution:
    """The result of `Model.resolve`, which is the only way to make one."""

    def __init__(
        self,
        state: State,
        ids: Sequence[str],
        scope: Scope,
        previous: Path | None = None,
        corrections: Sequence[Correction] = (),
    ) -> None:
        self._given = _given_mentions(state)
        state, labels, self._corrections, self._problems = correct(state, corrections)
        collection = state.collection
        self._state, self._scope = state, scope
        self._dates = document_dates(collection.documents)
        numbers = {document.id: number for number, document in enumerate(collection.documents)}
        self._order = [numbers[name] for name in ids]
        by_date = sorted(ids, key=lambda name: self._dates.get(name, date.max))
        self._by_date = [numbers[name] for name in by_date]
        earlier = None
        if previous and (saved := SavedResult(previous)).exists():
            earlier = earlier_claims(collection, saved)
        rank = {name: place for place, name in enumerate(by_date)}
        self._names = name_chains(collection, state.chains().tolist(), rank, earlier)
        self._labels = {self._names[mention]: label for mention, label in labels.items()}
        self._listing = [
            n for number in self._by_date for n in collection.document_mentions[number]
        ]

    @cached_property
    def documents(self) -> list[Document]:
        """Copies of the documents, in their order, in which every mention has its chain."""
        return list(self._with_chains())

    @cached_property
    def chains(self) -> list[Chain]:
        """Every chain, from those that most independent documents have down to the singletons."""
        return make_chains(
            self._state, self._names, self._listing, self._dates, self._originals, self._labels
        )

    @cached_property
    def stories(self) -> list[Story]:
        """The documents by story, from the most reported down. At document scope there are none."""
        return make_stories(self._state, self._by_date, self.chains, self._dates, self._originals)

    @cached_property
    def resolved_texts(self) -> dict[str, str]:
        """By id, each text with the third-person pronouns that are sure replaced by names."""
        rewrite = Rewriter(self._state, self._names, {chain.id: chain for chain in self.chains})
        return {d.id: rewrite(n) for d, n in zip(self._inputs, self._order, strict=True)}

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each mention, with its chain and its document's own columns."""
        return self._mention_table().to_pandas()

    def save(
        self,
        folder: str | Path,
        *,
        singletons: Literal["keep", "drop"] = "drop",
        resolved_text: bool = False,
        xlsx: bool = False,
        graphml: bool = False,
        conllu: bool = False,
    ) -> None:
        """Write all that `corefweave resolve` does with these options, or nothing."""
        if singletons not in ("keep", "drop"):
            raise CorefweaveError(f"singletons must be 'keep' or 'drop', not {singletons!r}.")
        asked = {"resolved_text": resolved_text, "xlsx": xlsx, "graphml": graphml}
        asked["conllu"] = conllu or any(hasattr(d, corefud.KEY) for d in self._inputs)
        shown = [chain for chain in self.chains if singletons == "keep" or len(chain.mentions) > 1]
        writers = self._writers(shown, [extra for extra in EXTRAS if asked[extra]])
        folder = Path(folder)
        with holding(folder), replacing_together(folder, _earlier_exports(folder)) as scratch:
            scratch.mkdir()
            for name in progress(list(writers), "Saving"):
                writers[name](scratch / name)

    @property
    def _inputs(self) -> list[Document]:
        return [self._state.collection.documents[number] for number in self._order]

    @cached_property
    def _originals(self) -> dict[str, str]:
        """By the id of each near-duplicate."""
        documents = self._state.collection.documents
        found = find_duplicates(self._state.collection, self._by_date)
        return {documents[copy].id: documents[original].id for copy, original in found.items()}

    def _with_chains(self) -> Iterator[Document]:
        types = self._state.mention_attributes.get("chain_type")
        return each_with_chains(
            self._state.collection, self._order, self._names, self._state.includes, types
        )

    def _mention_table(self) -> pa.Table:
        collection, places = self._state.collection, {c.id: n for n, c in enumerate(self.chains)}
        texts = list(map(collection.sentence_text, range(len(collection.sentences))))
        rows = sorted(self._listing, key=lambda mention: places[self._names[mention]])
        sentences = [texts[collection.mentions[mention].sentence] for mention in rows]
        return mention_table(self._inputs, self.chains, sentences)

    def _tables(self, shown: Sequence[Chain]) -> dict[str, Table]:
        labels = {chain.id: chain.label for chain in self.chains}
        tables = (
            chain_table(self._inputs, shown, labels),
            story_table(self.stories, labels),
            chain_document_table(self._inputs, shown, self._dates),
            story_document_table(self.stories, self._originals),
        )
        return dict(zip(TABLES, tables, strict=True))

    def _writers(self, shown: Sequence[Chain], extras: Sequence[str]) -> Writers:
        state, names, collection = self._state, self._names, self._state.collection
        on_request: Writers = {
            "xlsx": lambda path: self._write_workbook(path, shown),
            "resolved_text": lambda path: write_documents(
                path, (Document(id=name, text=text) for name, text in self.resolved_texts.items())
            ),
            "conllu": lambda path: write_corefud(path, self._with_chains(), collection.language),
            "graphml": lambda path: write_graph(path, collection, names, self.chains, shown),
        }
        writers = {EXTRAS[extra]: on_request[extra] for extra in on_request if extra in extras}
        writers[DOCUMENTS_FILE] = lambda path: write_documents(path, self._with_chains())
        writers[PAGE_FILE] = lambda path: write_page(
            path, state, names, self._by_date, self.chains, self.stories, self._dates
        )
        writers[MENTIONS_FILE] = lambda path: write_arrow(path, self._mention_table())
        conll = partial(write_conll, collection=collection, order=self._order, names=names)
        writers["entities.conll"] = partial(conll, kind="entity")
        if self._scope == "collection":
            writers["events.conll"] = partial(conll, kind="event")
        else:
            writers["rucoco"] = lambda path: write_rucoco(path, self.documents)
        for name, table in self._tables(shown).items():
            writers[f"{name}.csv"] = partial(write_csv, table=table)
        if self._corrections:
            writers[CORRECTIONS_FILE] = partial(write_corrections, corrections=self._corrections)
        notes = Notes(
            language=collection.language.code,
            scope=self._scope,
            given=self._given,
            extras=list(extras),
            stories=[asdict(story) for story in self.stories],
            minor=[chain.id for chain in self.chains if chain.is_minor and chain.mentions[1:]],
        )
        writers[NOTES_FILE] = lambda path: path.write_bytes(notes.model_dump_json().encode())
        return writers

    def _write_workbook(self, path: Path, shown: Sequence[Chain]) -> None:
        # Singletons come last, so the shown chains' mentions are the table's first rows.
        mentions = self._mention_table().slice(0, sum(len(chain.mentions) for chain in shown))
        rows = (row.values() for batch in mentions.to_batches(10_000) for row in batch.to_pylist())
        write_workbook(path, {**self._tables(shown), "mentions": (mentions.column_names, rows)})


def _given_mentions(state: State) -> dict[str, list[dict]]:
    documents = state.collection.documents
    raw = state.document_attributes.get("raw") or [False] * len(documents)
    return {
        document.id: [
            m.model_dump(mode="json", exclude_unset=True) for m in document.mentions or ()
        ]
        for document, is_raw in zip(documents, raw, strict=True)
        if not is_raw
    }


def _earlier_exports(folder: Path) -> Iterator[Path]:
    """The files of an earlier result that a later one may not have, told by their content."""
    saved, events, documents = SavedResult(folder), folder / "events.conll", folder / DOCUMENTS_FILE
    if not saved.exists():
        return
    if saved.notes:
        yield from (folder / EXTRAS[extra] for extra in saved.notes.extras)
    if events.is_file():
        with events.open("rb") as file:
            yield from [events] if file.readline() == HEADER.encode() else []
    if (folder / "rucoco").is_dir() and documents.is_file():
        with suppress(CorefweaveError):  # then no file can be shown to be an export
            for path, document in markup_files(folder / "rucoco", read_documents(documents)):
                if path.is_file() and path.read_bytes() == json_text(to_markup(document)).encode():
                    yield path
