"""What a run changed in the chains of an earlier result, and where the ids that it ended lead."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.formats.xlsx import Table
from corefweave.results.earlier_chains import EarlierChains
from corefweave.results.saved import Earlier
from corefweave.results.store.rows import rows_at
from corefweave.results.store.store import Store

ChangeKind = Literal["new", "grew", "merged", "gone"]
MOST_NAMED = 3  # of each kind of change, on the terminal


@dataclass(frozen=True)
class Change:
    """`new_documents` counts those that the chain has gained. `into` is a merged chain's heir."""

    chain: str
    change: ChangeKind
    into: str | None
    label: str
    new_documents: int


class Succession:
    """From the `earlier` result to the `store`. `before` has the earlier chains that may have
    changed, and `current` the earlier documents' ids now."""

    def __init__(
        self,
        earlier: Earlier,
        store: Store,
        before: EarlierChains,
        current: Mapping[str, str],
        merged: Mapping[str, str],
    ) -> None:
        self._store, self._before = store, before
        self._watched_labels = pa.array([row.name for row in earlier.names], pa.large_string())
        # The row that each earlier chain and document has now, or -1 for one that is gone.
        self._chains = store.chain_rows(before.chains["id"])
        rows = {document.id: row for row, document in enumerate(store.inputs)}
        places = (rows[current[d.id]] if d.id in current else -1 for d in earlier.documents)
        self._documents = np.array([*places, -1], np.int64)

        heirs = {ended: merged.get(heir, heir) for ended, heir in earlier.successors.items()}
        heirs |= merged
        living = store.labels({*heirs, *heirs.values()})
        self.successors = {
            ended: heir for ended, heir in heirs.items() if heir in living and ended not in living
        }

    def changes(self, chosen: np.ndarray) -> list[Change]:
        """The gains of those `chosen` chains that are shown, and all the losses."""
        found = [*self._gains(chosen & self._store.is_shown), *self._losses()]
        return sorted(found, key=lambda c: (get_args(ChangeKind).index(c.change), -c.new_documents))

    def _gains(self, chosen: np.ndarray) -> Iterator[Change]:
        store, count = self._store, len(self._store.chains)
        chains, documents, _ = (
            column[chosen[store.appearances.chain]] for column in store.appearances
        )
        was_in = self._chains[self._before.column("chain")]
        matters = np.append(chosen, False)[was_in]
        had = self._documents[self._before.column("document")[matters]] * count + was_in[matters]
        is_gained = ~np.isin(documents.astype(np.int64) * count + chains, had)
        gained = np.bincount(chains[is_gained], minlength=count)
        sizes = np.bincount(was_in[matters], minlength=count)
        is_new = sizes < np.where(store.chains["listed"].is_valid(), 1, 2)
        rows = np.flatnonzero(chosen & (is_new | (gained > 0)))
        named = rows_at(store.chains, rows, "id", "label")
        for row, (name, label) in zip(rows, named, strict=True):
            yield Change(name, "new" if is_new[row] else "grew", None, label, int(gained[row]))

    def _losses(self) -> Iterator[Change]:
        chains = self._before.chains
        was_shown = np.bincount(self._before.column("chain")) > 1
        was_shown |= pc.is_in(chains["label"], self._watched_labels).to_numpy()
        ended = np.flatnonzero(was_shown & (self._chains < 0))
        for name, label in rows_at(chains, ended, "id", "label"):
            heir = self.successors.get(name)
            yield Change(name, "merged" if heir else "gone", heir, label, 0)


def change_table(changes: Sequence[Change]) -> Table:
    return [field.name for field in fields(Change)], map(astuple, changes)


def summary(changes: Sequence[Change], preferred: Container[str]) -> Iterator[str]:
    """A line for each kind of change. It names the leading chains, the `preferred` ones first."""
    for kind in get_args(ChangeKind):
        some = sorted(
            (c for c in changes if c.change == kind), key=lambda c: c.chain not in preferred
        )
        if some:
            # repr, so that no character of a label can act on the terminal.
            labels = ", ".join(repr(change.label) for change in some[:MOST_NAMED])
            yield f"Chains, {kind}: {len(some)} ({labels}{', …' * (len(some) > MOST_NAMED)})."
    if not changes:
        yield "No chain is new, has gained a document or has ended."
