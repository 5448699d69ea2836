"""The tables of a result, and the orders and counts that follow from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.documents import Document
from corefweave.results.store.schemas import RECORD
from corefweave.storage.columns import ROWS_AT_ONCE
from corefweave.text.collection import Unread
from corefweave.text.lang import Language


class Appearances(NamedTuple):
    """An entry for each document of each chain, by chain and then by date."""

    chain: np.ndarray
    document: np.ndarray
    mentions: np.ndarray  # how many


class Layout(NamedTuple):
    """A document's words, with those that were not read."""

    starts: list[int]
    ends: list[int]
    sentences: list[range]  # of words


@dataclass(frozen=True)
class Store:
    """`schemas.py` has the columns. Every array of numbers here holds or is indexed by rows."""

    language: Language
    inputs: list[Document]  # as they were given
    documents: pa.Table
    mentions: pa.Table
    chains: pa.Table
    links: pa.Table
    includes: pa.Table
    roles: pa.Table
    quotes: pa.Table
    replacements: pa.Table

    def ranked(self) -> Self:
        """With the chains of most independent documents first, and minor ones after the rest."""
        is_own = self.originals[self.document_of] == self.document_of
        keys = {
            "is_lone": ~self.is_shown,
            "is_minor": self.chains["is_minor"],
            "documents": -self.independent_documents,
            "mentions": -np.bincount(self.chain_of[is_own], minlength=len(self.chains)),
            "id": self.chains["id"],
        }
        order = pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys])
        return replace(self, chains=self.chains.take(order))

    @cached_property
    def document_ids(self) -> pa.Array:
        return pa.array([document.id for document in self.inputs], pa.string())

    @cached_property
    def dates(self) -> list[date | None]:
        return self.documents["date"].to_pylist()

    @cached_property
    def by_date(self) -> list[int]:
        """The documents, with the undated ones last."""
        return sorted(range(len(self.inputs)), key=lambda row: self.dates[row] or date.max)

    @cached_property
    def originals(self) -> np.ndarray:
        return self.documents["original"].to_numpy()

    @cached_property
    def unread(self) -> list[list[Unread]]:
        return [[Unread(**s) for s in spans] for spans in self.documents["unread"].to_pylist()]

    def layout(self, document: int) -> Layout:
        starts, ends, firsts = (
            self.documents[name][document].values.to_numpy().tolist()
            for name in ("word_starts", "word_ends", "sentence_starts")
        )
        return Layout(starts, ends, [range(*pair) for pair in pairwise([*firsts, len(starts)])])

    @cached_property
    def document_of(self) -> np.ndarray:
        return self.mentions["document"].to_numpy()

    @cached_property
    def document_mentions(self) -> list[slice]:
        bounds = self.document_of.searchsorted(np.arange(len(self.inputs) + 1)).tolist()
        return [slice(*pair) for pair in pairwise(bounds)]

    @cached_property
    def chain_of(self) -> np.ndarray:
        return self.chain_rows(self.mentions["chain"]).astype(np.int64)

    def chain_rows(self, ids: pa.ChunkedArray | pa.Array) -> np.ndarray:
        """An id that no chain has gets -1."""
        return pc.index_in(ids, self.chains["id"].combine_chunks()).fill_null(-1).to_numpy()

    def chains_among(self, ids: Iterable[str]) -> np.ndarray:
        """For each chain, whether it has one of these ids."""
        return pc.is_in(self.chains["id"], pa.array([*ids], pa.string())).to_numpy()

    def labels(self, ids: Iterable[str]) -> dict[str, str]:
        return dict(rows_of(self.chains.select(["id", "label"]).filter(self.chains_among(ids))))

    def chains_with(self, column: str, value: str) -> np.ndarray:
        return pc.equal(self.chains[column], value).fill_null(False).to_numpy()

    def in_order_of_date(self, mentions: np.ndarray) -> np.ndarray:
        """The order that sorts these mentions by their documents' dates."""
        return np.argsort(self.by_date)[self.document_of[mentions]].argsort(kind="stable")

    @cached_property
    def listing(self) -> np.ndarray:
        """The mentions, by date."""
        return self.in_order_of_date(np.arange(len(self.mentions)))

    @cached_property
    def by_chain(self) -> np.ndarray:
        """The mentions, by chain and then by date."""
        return self.listing[self.chain_of[self.listing].argsort(kind="stable")]

    def members(self, chosen: np.ndarray) -> np.ndarray:
        """In that order, the mentions of the chains that the mask `chosen` marks."""
        return self.by_chain[chosen[self.chain_of[self.by_chain]]]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.chain_of, minlength=len(self.chains))

    @cached_property
    def is_shown(self) -> np.ndarray:
        """A lone mention is shown only if it is in the user's table of names."""
        return (self.sizes > 1) | self.chains["listed"].is_valid().to_numpy()

    @cached_property
    def appearances(self) -> Appearances:
        chains, documents = self.chain_of[self.by_chain], self.document_of[self.by_chain]
        firsts = np.flatnonzero(np.diff(chains * len(self.inputs) + documents, prepend=-1))
        return Appearances(chains[firsts], documents[firsts], np.diff(firsts, append=len(chains)))

    @cached_property
    def document_counts(self) -> np.ndarray:
        return np.bincount(self.appearances.chain, minlength=len(self.chains))

    @cached_property
    def independent_documents(self) -> np.ndarray:
        """For each chain, its documents with near-duplicates counted once."""
        distinct = pd.unique(self.chain_of * len(self.inputs) + self.originals[self.document_of])
        return np.bincount(distinct // len(self.inputs), minlength=len(self.chains))

    def texts(self, mentions: np.ndarray, start: str = "start", end: str = "end") -> Iterator[str]:
        """What lies between two columns of these mentions."""
        spans = rows_of(self.mentions.select(["document", start, end]).take(mentions))
        return (self.inputs[document].text[first:last] for document, first, last in spans)

    def records(self, chains: pa.Table) -> Iterator[dict[str, Any]]:
        """The RECORD of each of these chains, with the text of its evidence."""
        shown_by = chains["evidence"].drop_null().to_numpy()
        sentences = self.texts(shown_by, "sentence_start", "sentence_end")
        for values in rows_of(chains, *RECORD):
            record = dict(zip(RECORD, values, strict=True))
            record["evidence"] = None if record["evidence"] is None else next(sentences)
            yield record


def with_column(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, values)


def rows_of(table: pa.Table, *columns: str) -> Iterator[tuple[Any, ...]]:
    """Tuples of these columns, or else of all."""
    chosen = [table[name] for name in columns or table.column_names]
    return chain.from_iterable(
        zip(*(values_of(column.slice(first, ROWS_AT_ONCE)) for column in chosen), strict=True)
        for first in range(0, len(table), ROWS_AT_ONCE)
    )


def values_of(column: pa.ChunkedArray) -> list[Any]:
    """By way of NumPy where that keeps the values, since it is several times faster."""
    is_plain = column.type in (pa.int32(), pa.bool_()) and not column.null_count
    return column.to_numpy().tolist() if is_plain or column.type == "string" else column.to_pylist()
