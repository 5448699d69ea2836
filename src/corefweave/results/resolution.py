"""What resolving a collection gives."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd

from corefweave.components.links import Linked, chains_of
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.jsonl import write_documents
from corefweave.results.chains import Chain, make_chains
from corefweave.results.exports import write_conll, write_rucoco
from corefweave.results.naming import name_chains, with_chains
from corefweave.results.page import write_page
from corefweave.results.tables import mention_table, read_chain_ids, write_chains, write_mentions
from corefweave.text.dates import document_dates

MENTIONS_FILE = "mentions.parquet"


class Resolution:
    """The result of `Model.resolve`, which is the only way to make one."""

    def __init__(
        self, linked: Linked, ids: Sequence[str], scope: Scope, previous: Path | None = None
    ) -> None:
        collection = linked.collection
        self._linked, self._scope = linked, scope
        self._dates = document_dates(collection.documents)
        numbers = {document.id: number for number, document in enumerate(collection.documents)}
        self._order = [numbers[name] for name in ids]
        by_date = sorted(ids, key=lambda name: self._dates.get(name, date.max))
        rank = {name: place for place, name in enumerate(by_date)}
        earlier = None
        if previous and (previous / MENTIONS_FILE).is_file():
            earlier = read_chain_ids(previous / MENTIONS_FILE)
        chains = chains_of(linked.links, len(collection.mentions)).tolist()
        self._names = name_chains(collection, chains, rank, earlier)
        ranks = [rank[collection.documents[mention.document].id] for mention in collection.mentions]
        self._mention_order = sorted(range(len(ranks)), key=ranks.__getitem__)

    @cached_property
    def documents(self) -> list[Document]:
        """Copies of the documents, in their order, in which every mention has its chain."""
        collection = self._linked.collection
        by_id = with_chains(collection, self._names, self._linked.includes)
        return [by_id[collection.documents[number].id] for number in self._order]

    @cached_property
    def chains(self) -> list[Chain]:
        """Every chain, from those that span most documents down to the singletons."""
        return make_chains(self._linked, self._names, self._mention_order, self._dates)

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each mention, with its chain and its document's own columns."""
        return mention_table(self.documents, self.chains).to_pandas()

    def save(self, folder: str | Path, *, singletons: Literal["keep", "drop"] = "drop") -> None:
        """Write what `corefweave resolve` writes. `singletons` concerns only chains.csv."""
        if singletons not in ("keep", "drop"):
            raise CorefweaveError(f"singletons must be 'keep' or 'drop', not {singletons!r}.")
        folder, collection = Path(folder), self._linked.collection
        write_documents(folder / "documents.jsonl", self.documents)
        write_mentions(folder / MENTIONS_FILE, mention_table(self.documents, self.chains))
        shown = [chain for chain in self.chains if singletons == "keep" or len(chain.mentions) > 1]
        write_chains(folder / "chains.csv", self.documents, shown)
        write_conll(folder / "entities.conll", collection, self._order, self._names, "entity")
        if self._scope == "collection":
            write_conll(folder / "events.conll", collection, self._order, self._names, "event")
        else:
            write_rucoco(folder / "rucoco", self.documents)
        write_page(
            folder / "index.html", self._linked, self._names, self._mention_order, self.chains
        )
