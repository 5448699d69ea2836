"""The tables of a result, and the orders and counts that follow from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.documents import Document
from corefweave.results.store.rows import pieces_at, rows_at, rows_of, with_column
from corefweave.results.store.schemas import PARTIES, RECORD
from corefweave.storage.paging import paged_array, paged_columns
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
        """With the chains of most independent documents first, and minor ones after the rest.
        Those without a mention go."""
        order = self._ranking()
        rows = np.zeros(len(self.chains), np.int32)
        rows[order] = np.arange(len(order))

        def moved(name: str) -> pa.Array:
            column = self.chains[name].take(order).combine_chunks()
            if name in PARTIES:
                return pa.ListArray.from_arrays(column.offsets, pc.take(rows, column.values))
            return pc.take(rows, column) if name == "place" else column

        return replace(
            self,
            mentions=with_column(self.mentions, "chain", paged_array(rows[self.chain_of])),
            chains=paged_columns(map(moved, self.chains.column_names), self.chains.schema),
        )

    def _ranking(self) -> np.ndarray:
        is_own = self.originals[self.document_of] == self.document_of
        keys = {
            "is_lone": ~self.is_shown,
            "is_minor": self.chains["is_minor"],
            "documents": -self.independent_documents,
            "mentions": -np.bincount(self.chain_of[is_own], minlength=len(self.chains)),
            "id": self.chains["id"],
        }
        order = pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys])
        return order.filter(pc.take(self.sizes > 0, order)).to_numpy()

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
        return self.mentions["chain"].to_numpy()

    def chain_ids(self, rows: np.ndarray) -> Iterator[str]:
        return chain.from_iterable(rows_at(self.chains, rows, "id"))

    def chain_rows(self, ids: pa.ChunkedArray | pa.Array) -> np.ndarray:
        """An id that no chain has gets -1."""
        return pc.index_in(ids, self.chains["id"].combine_chunks()).fill_null(-1).to_numpy()

    def chains_among(self, ids: Iterable[str]) -> np.ndarray:
        """For each chain, whether it has one of these ids."""
        return pc.is_in(self.chains["id"], pa.array([*ids], pa.large_string())).to_numpy()

    def labels(self, ids: Iterable[str]) -> dict[str, str]:
        return dict(rows_of(self.chains.select(["id", "label"]).filter(self.chains_among(ids))))

    def given(self, column: str) -> dict[int, Any]:
        """By chain, the values of a column that is mostly null."""
        values = self.chains[column]
        rows = np.flatnonzero(values.is_valid().to_numpy())
        return dict(zip(rows.tolist(), values.take(rows).to_pylist(), strict=True))

    def chains_with(self, column: str, value: str) -> np.ndarray:
        return pc.equal(self.chains[column], value).fill_null(False).to_numpy()

    def in_order_of_date(self, mentions: np.ndarray) -> np.ndarray:
        """The order that sorts these mentions by their documents' dates."""
        return np.argsort(self.by_date)[self.document_of[mentions]].argsort(kind="stable")

    @cached_property
    def listing(self) -> np.ndarray:
        """The mentions, by date."""
        return paged_array(self.in_order_of_date(np.arange(len(self.mentions))).astype(np.int32))

    @cached_property
    def by_chain(self) -> np.ndarray:
        """The mentions, by chain and then by date."""
        return paged_array(self.listing[self.chain_of[self.listing].argsort(kind="stable")])

    def members(self, chosen: np.ndarray) -> np.ndarray:
        """In that order, the mentions of the chains that the mask `chosen` marks."""
        return self.by_chain[chosen[self.chain_of[self.by_chain]]]

    @cached_property
    def sizes(self) -> np.ndarray:
        return self._counted(self.chain_of)

    @cached_property
    def is_shown(self) -> np.ndarray:
        """A lone mention is shown only if it is in the user's table of names."""
        return (self.sizes > 1) | self.chains["listed"].is_valid().to_numpy()

    @cached_property
    def appearances(self) -> Appearances:
        chains, documents = self.chain_of[self.by_chain], self.document_of[self.by_chain]
        firsts = np.flatnonzero(run_starts(chains) | run_starts(documents))
        counts = np.diff(firsts, append=len(chains)).astype(np.int32)
        return Appearances(*map(paged_array, (chains[firsts], documents[firsts], counts)))

    @cached_property
    def document_counts(self) -> np.ndarray:
        return self._counted(self.appearances.chain)

    @cached_property
    def independent_documents(self) -> np.ndarray:
        """For each chain, its documents with near-duplicates counted once."""
        pairs = self.chain_of.astype(np.int64) * len(self.inputs) + self.originals[self.document_of]
        pairs.sort()
        return self._counted(pairs[run_starts(pairs)] // len(self.inputs))

    def _counted(self, chains: np.ndarray) -> np.ndarray:
        return paged_array(np.bincount(chains, minlength=len(self.chains)).astype(np.int32))

    def texts(self, mentions: np.ndarray, start: str = "start", end: str = "end") -> Iterator[str]:
        """What lies between two columns of these mentions."""
        spans = rows_at(self.mentions, mentions, "document", start, end)
        return (self.inputs[document].text[first:last] for document, first, last in spans)

    def records(self, rows: np.ndarray) -> Iterator[dict[str, Any]]:
        """The RECORD of each of these chains, with its parties' ids and its evidence's text."""
        for chains in pieces_at(self.chains.select([*RECORD]), rows):
            shown_by = chains["evidence"].drop_null().to_numpy()
            sentences = self.texts(shown_by, "sentence_start", "sentence_end")
            for values in rows_of(self.with_parties(chains, "id")):
                record = dict(zip(RECORD, values, strict=True))
                record["evidence"] = None if record["evidence"] is None else next(sentences)
                yield record

    def with_parties(self, chains: pa.Table, column: str) -> pa.Table:
        """Some chains, in which that column of each party and place stands for its row."""
        values = self.chains[column]
        for name in (name for name in PARTIES if name in chains.column_names):
            lists = chains[name].combine_chunks()
            parties = values.take(lists.values).combine_chunks()
            chains = with_column(chains, name, pa.ListArray.from_arrays(lists.offsets, parties))
        return with_column(chains, "place", values.take(chains["place"]))


def run_starts(values: np.ndarray) -> np.ndarray:
    """A mask of those that differ from the one before."""
    return np.r_[True, values[1:] != values[:-1]][: len(values)]
