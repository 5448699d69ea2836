"""What resolving a collection gives."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd

from corefweave.components.state import State
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.conll import HEADER, write_conll
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.formats.rucoco import markup_file, to_markup, write_rucoco
from corefweave.results.chains import Chain, make_chains
from corefweave.results.naming import name_chains, with_chains
from corefweave.results.page import write_page
from corefweave.results.stories import Story, make_stories, write_stories
from corefweave.results.tables import mention_table, read_chain_ids, write_chains
from corefweave.storage.files import json_text, replacing_together
from corefweave.storage.tables import write_arrow
from corefweave.text.dates import document_dates
from corefweave.text.duplicates import find_duplicates

MENTIONS_FILE = "mentions.parquet"


class Resolution:
    """The result of `Model.resolve`, which is the only way to make one."""

    def __init__(
        self, state: State, ids: Sequence[str], scope: Scope, previous: Path | None = None
    ) -> None:
        collection = state.collection
        self._state, self._scope = state, scope
        self._dates = document_dates(collection.documents)
        numbers = {document.id: number for number, document in enumerate(collection.documents)}
        self._order = [numbers[name] for name in ids]
        by_date = sorted(ids, key=lambda name: self._dates.get(name, date.max))
        rank = {name: place for place, name in enumerate(by_date)}
        self._by_date = [numbers[name] for name in by_date]
        earlier = None
        if previous and (previous / MENTIONS_FILE).is_file():
            earlier = read_chain_ids(previous / MENTIONS_FILE)
        chains = state.chains().tolist()
        self._names = name_chains(collection, chains, rank, earlier)
        ranks = [rank[collection.documents[mention.document].id] for mention in collection.mentions]
        self._listing = sorted(range(len(ranks)), key=ranks.__getitem__)

    @cached_property
    def documents(self) -> list[Document]:
        """Copies of the documents, in their order, in which every mention has its chain."""
        collection = self._state.collection
        by_id = with_chains(collection, self._names, self._state.includes)
        return [by_id[collection.documents[number].id] for number in self._order]

    @cached_property
    def chains(self) -> list[Chain]:
        """Every chain, from those that most independent documents have down to the singletons."""
        return make_chains(self._state, self._names, self._listing, self._dates, self._originals)

    @cached_property
    def stories(self) -> list[Story]:
        """The documents by story, from the most reported down. At document scope there are none."""
        return make_stories(self._state, self._by_date, self.chains, self._dates, self._originals)

    @cached_property
    def _originals(self) -> dict[str, str]:
        """By the id of each near-duplicate."""
        documents = self._state.collection.documents
        found = find_duplicates(self._state.collection, self._by_date)
        return {documents[copy].id: documents[original].id for copy, original in found.items()}

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each mention, with its chain and its document's own columns."""
        return mention_table(self.documents, self.chains).to_pandas()

    def save(self, folder: str | Path, *, singletons: Literal["keep", "drop"] = "drop") -> None:
        """Write all that `corefweave resolve` does, or nothing. `singletons` is for chains.csv."""
        if singletons not in ("keep", "drop"):
            raise CorefweaveError(f"singletons must be 'keep' or 'drop', not {singletons!r}.")
        with replacing_together(Path(folder), _earlier_exports(Path(folder))) as scratch:
            self._write(scratch, singletons)

    def _write(self, folder: Path, singletons: str) -> None:
        collection = self._state.collection
        write_documents(folder / "documents.jsonl", self.documents)
        write_arrow(folder / MENTIONS_FILE, mention_table(self.documents, self.chains))
        shown = [chain for chain in self.chains if singletons == "keep" or len(chain.mentions) > 1]
        labels = {chain.id: chain.label for chain in self.chains}
        write_chains(folder / "chains.csv", self.documents, shown, labels)
        write_stories(folder / "stories.csv", self.stories, labels)
        write_conll(folder / "entities.conll", collection, self._order, self._names, "entity")
        if self._scope == "collection":
            write_conll(folder / "events.conll", collection, self._order, self._names, "event")
        else:
            write_rucoco(folder / "rucoco", self.documents)
        write_page(folder / "index.html", self._state, self._names, self._listing, self.chains)


def _earlier_exports(folder: Path) -> Iterator[Path]:
    """The files of an earlier result that a later one may not have, told by their content."""
    events, documents = folder / "events.conll", folder / "documents.jsonl"
    if not (folder / MENTIONS_FILE).is_file():
        return
    if events.is_file():
        with events.open("rb") as file:
            yield from [events] if file.readline() == HEADER.encode() else []
    if (folder / "rucoco").is_dir() and documents.is_file():
        with suppress(CorefweaveError):  # then no file can be shown to be an export
            for document in read_documents(documents):
                path = markup_file(folder / "rucoco", document)
                if path.is_file() and path.read_bytes() == json_text(to_markup(document)).encode():
                    yield path
