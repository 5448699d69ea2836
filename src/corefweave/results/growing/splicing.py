"""Putting new documents into a store, from a run over them and their context."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.components.links import renumbered
from corefweave.nn.processes import release_freed_memory
from corefweave.results.confidence import chain_confidences
from corefweave.results.describing import Settled, describe_chains
from corefweave.results.growing.grafting import Graft
from corefweave.results.growing.placing import Placement
from corefweave.results.known_names import KnownName
from corefweave.results.listing import Listed, listed_chains
from corefweave.results.naming import with_new_ids
from corefweave.results.store.schemas import TABLES
from corefweave.results.store.store import Store, rows_of, values_of, with_column
from corefweave.results.tabulating import tabulate


class Splice:
    """`touched` has the ids of the chains with a new mention, and `merged` the heir of each id
    that ends."""

    def __init__(
        self, store: Store, placed: Placement, known: Sequence[KnownName], listed: Listed
    ) -> None:
        self._store, self._placed, self._listed = store, placed, listed
        state, leaders = listed_chains(placed.state, listed)
        self._graft = graft = Graft(store, state, placed.rows, leaders)
        self._state = replace(state, links=graft.links())

        ids = values_of(store.chains["id"])
        stored: dict[Hashable, str] = {chain: ids[chain] for chain in graft.chains if chain >= 0}
        self._ids = with_new_ids(state.collection, graft.chains, placed.rank, stored, set(ids))
        self.merged = {ids[ended]: ids[heir] for ended, heir in graft.merged.items()}
        self.touched = {self._ids[number] for number in placed.new}
        self._settled = _settled(store, known, {self._ids[n]: row for n, row in leaders.items()})

    def store(self) -> Store:
        store, heirs = self._store, np.arange(len(self._store.chains))
        heirs[list(self._graft.merged)] = list(self._graft.merged.values())
        chain_of = heirs[store.chain_of]
        mentions = with_column(store.mentions, "chain", store.chains["id"].take(chain_of))
        is_touched = store.chains_among(self.touched)
        is_redone = is_touched & self._can_be_redone(chain_of)
        confidences = self._confidences(is_touched[chain_of], values_of(mentions["chain"]))

        grown = store.chains.filter(is_touched & ~is_redone)
        scores = [round(confidences[name], 2) for name in values_of(grown["id"])]
        chains = (
            store.chains.filter(~is_touched & ~store.chains_among(self.merged)),
            with_column(grown, "confidence", pa.array(scores, pa.float64())),
        )
        before = replace(store, mentions=mentions, chains=pa.concat_tables(chains))

        kept = store.chains.filter(store.chains_among({*self._ids}) & ~is_redone)
        added = self._new_rows(kept, confidences)
        tables = {n: pa.concat_tables([getattr(before, n), getattr(added, n)]) for n in TABLES}
        for name in tables.keys() - {"chains"}:  # which ranking puts into one piece
            tables[name] = tables[name].combine_chunks()
        release_freed_memory()
        return Store(store.language, [*store.inputs, *added.inputs], **tables).ranked()

    def _can_be_redone(self, chain_of: np.ndarray) -> np.ndarray:
        """A stored chain gets a new record only if the run has seen all of it, or is the first to
        find a name of the user's in it."""
        store, rows, count = self._store, self._placed.rows, len(self._store.chains)
        seen = chain_of[rows[rows < len(store.mentions)]]
        is_whole = np.bincount(seen, minlength=count) == np.bincount(chain_of, minlength=count)
        was_unlisted = store.chains["listed"].is_null().to_numpy()
        return is_whole | (was_unlisted & store.chains_among(self._settled.listed))

    def _confidences(self, is_touched: np.ndarray, ids: list[str]) -> dict[str, float]:
        """The arguments say of each stored mention whether its chain is touched, and its id."""
        stored = self._store.links.select(["first", "second", "score"])
        stored = stored.filter(is_touched[stored["first"].to_numpy()])
        links = pd.concat([stored.to_pandas(), renumbered(self._state.links, self._placed.rows)])
        return chain_confidences(links, ids + [self._ids[number] for number in self._placed.new])

    def _new_rows(self, kept: pa.Table, confidences: Mapping[str, float]) -> Store:
        """The rows of the new documents, and of the chains that are new or redone. The run's other
        chains are `kept` as they are stored."""
        ids, placed, settled = self._ids, self._placed, self._settled
        found = self._state.mention_attributes["chain_type"]
        types = {ids[n]: found[n] for n in placed.new} | settled.types
        types |= rows_of(kept, "id", "type")
        state = self._state.add(mentions={"chain_type": [types[chain] for chain in ids]})
        documents, mentions = state.collection.documents, state.collection.mentions
        wanted = sorted(
            (n for n, m in enumerate(mentions) if m.kind == "entity" or ids[n] in self.touched),
            key=lambda number: placed.rank[documents[mentions[number].document].id],
        )
        labels = dict(rows_of(kept.filter(kept["is_named"]), "id", "label"))
        described = describe_chains(
            state,
            ids,
            np.array(wanted, int),
            placed.dates,
            confidences,
            settled._replace(stored_labels=labels),
        )
        added = tabulate(state, placed.entries, placed.rows, ids, described, self._listed)
        is_kept = pc.is_in(added.chains["id"], kept["id"].combine_chunks())
        return replace(added, chains=added.chains.filter(pc.invert(is_kept)))


def _settled(store: Store, known: Sequence[KnownName], found: Mapping[str, KnownName]) -> Settled:
    """A name of the user's stays with its stored chain. `found` has the run's, by chain."""
    rows = {row.name: row for row in known}
    listed, corrected = (
        dict(rows_of(store.chains.filter(store.chains[column].is_valid()), "id", column))
        for column in ("listed", "correction")
    )
    placed = set(listed.values())
    new = {chain: row for chain, row in found.items() if row.name not in placed}
    return Settled(new | {chain: rows[name] for chain, name in listed.items()}, corrected)
