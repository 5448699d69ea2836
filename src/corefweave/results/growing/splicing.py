"""Putting new documents into a store, from a run over them and their context."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.components.links import renumbered
from corefweave.nn.processes import release_freed_memory
from corefweave.results.confidence import chain_confidences
from corefweave.results.describing import Chains, Settled, describe_chains
from corefweave.results.growing.grafting import Graft
from corefweave.results.growing.placing import Placement
from corefweave.results.known_names import KnownName
from corefweave.results.listing import Listed, listed_chains
from corefweave.results.naming import with_new_ids
from corefweave.results.store.rows import rows_at, with_column
from corefweave.results.store.schemas import TABLES
from corefweave.results.store.store import Store
from corefweave.results.tabulating import tabulate
from corefweave.storage.paging import paged_array, paged_columns


class Splice:
    """`touched` has the ids of the chains with a new mention, and `merged` the heir of each id
    that ends. Within, a stored chain goes by its row, and the new ones follow."""

    def __init__(
        self, store: Store, placed: Placement, known: Sequence[KnownName], listed: Listed
    ) -> None:
        self._store, self._placed, self._listed = store, placed, listed
        state, leaders = listed_chains(placed.state, listed)
        self._graft = graft = Graft(store, state, placed.rows, leaders)
        self._state = replace(state, links=graft.links())

        self._chain_of = chain_of = np.array(graft.chains, np.int32)
        new, places = np.unique(chain_of[chain_of < 0], return_inverse=True)
        chain_of[chain_of < 0] = len(store.chains) + places
        stored = store.chains["id"]
        unnamed = pa.concat_arrays([*stored.chunks, pa.nulls(len(new), stored.type)])
        self._ids = ids = with_new_ids(state.collection, chain_of, placed.listing, unnamed, stored)
        self._is_touched = np.bincount(chain_of[placed.new], minlength=len(ids)) > 0
        self.merged = {
            ids[ended].as_py(): ids[heir].as_py() for ended, heir in graft.merged.items()
        }
        self.touched = set(ids.filter(self._is_touched).to_pylist())
        found = {int(chain_of[mention]): row for mention, row in leaders.items()}
        self._settled = _settled(store, known, found)

    def store(self) -> Store:
        store, heirs = self._store, np.arange(len(self._store.chains), dtype=np.int32)
        heirs[list(self._graft.merged)] = list(self._graft.merged.values())
        chain_of = paged_array(heirs[store.chain_of])  # of the stored mentions
        is_redone = self._is_touched & self._can_be_redone(chain_of)
        confidences = self._confidences(chain_of)
        added, described = self._new_rows(is_redone, confidences)

        before = replace(store, mentions=with_column(store.mentions, "chain", chain_of))
        tables = {
            name: pa.concat_tables(getattr(s, name) for s in (before, added)) for name in TABLES
        }
        chains, rows = tables.pop("chains"), np.arange(len(self._ids))
        rows[is_redone] = len(store.chains) + np.flatnonzero(is_redone[described])
        has_grown = self._is_touched & ~is_redone
        scores = pa.array([round(n, 2) for n in confidences[has_grown].tolist()], pa.float64())

        def renewed(name: str) -> pa.Array:
            column = chains[name].take(rows).combine_chunks()
            if name != "confidence":
                return column
            return pc.replace_with_mask(column, has_grown, scores)

        tables = {name: paged_columns(t.columns, t.schema) for name, t in tables.items()}
        tables["chains"] = paged_columns(map(renewed, chains.column_names), chains.schema)
        release_freed_memory()
        return Store(store.language, [*store.inputs, *added.inputs], **tables).ranked()

    def _can_be_redone(self, chain_of: np.ndarray) -> np.ndarray:
        """A stored chain gets a new record only if the run has seen all of it, or is the first to
        find a name of the user's in it."""
        store, rows, count = self._store, self._placed.rows, len(self._ids)
        seen = chain_of[rows[rows < len(store.mentions)]]
        can = np.bincount(seen, minlength=count) == np.bincount(chain_of, minlength=count)
        can[list(self._settled.listed.keys() - store.given("listed").keys())] = True
        return can

    def _confidences(self, chain_of: np.ndarray) -> np.ndarray:
        """Those of the touched chains. `chain_of` is for the stored mentions."""
        stored = self._store.links.select(["first", "second", "score"])
        stored = stored.filter(self._is_touched[chain_of[stored["first"].to_numpy()]])
        links = pd.concat([stored.to_pandas(), renumbered(self._state.links, self._placed.rows)])
        every = np.concatenate([chain_of, self._chain_of[self._placed.new]])
        return chain_confidences(links, every, len(self._ids))

    def _new_rows(self, is_redone: np.ndarray, confidences: np.ndarray) -> tuple[Store, np.ndarray]:
        """The rows of the new documents and of some chains, with those chains' numbers. All that
        are new or redone are among them."""
        chain_of, placed, settled = self._chain_of, self._placed, self._settled
        kept = np.unique(chain_of[~is_redone[chain_of]])
        stored = rows_at(self._store.chains, kept, "type", "label", "is_named")
        found, labels = self._state.mention_attributes["chain_type"], dict[int, str]()
        types = {int(chain_of[n]): found[n] for n in placed.new} | settled.types
        for chain, (kind, label, is_named) in zip(kept.tolist(), stored, strict=True):
            types[chain] = kind
            labels |= {chain: label} if is_named else {}
        state = self._state.add(mentions={"chain_type": map(types.__getitem__, chain_of.data)})
        is_entity = np.array([m.kind == "entity" for m in state.collection.mentions], bool)
        wanted = placed.listing[(is_entity | self._is_touched[chain_of])[placed.listing]]
        described = describe_chains(
            state,
            Chains(chain_of, self._ids, confidences),
            wanted,
            placed.dates,
            settled._replace(stored_labels=labels),
        )
        added = tabulate(state, placed.entries, placed.rows, chain_of, described, self._listed)
        return added, described.numbers


def _settled(store: Store, known: Sequence[KnownName], found: Mapping[int, KnownName]) -> Settled:
    """A name of the user's stays with its stored chain. `found` has the run's, by chain."""
    rows, listed = {row.name: row for row in known}, store.given("listed")
    placed = set(listed.values())
    new = {chain: row for chain, row in found.items() if row.name not in placed}
    stored = {chain: rows[name] for chain, name in listed.items()}
    return Settled(new | stored, store.given("correction"))
