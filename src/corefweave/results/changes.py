"""What a run changed in the chains of an earlier result, and where the ids that it ended lead."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from typing import Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from corefweave.formats.xlsx import Table
from corefweave.results.naming import Claims
from corefweave.results.saved import Earlier
from corefweave.results.store.store import Store, rows_of, values_of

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


def merged_chains(claims: Claims, names: Sequence[str]) -> dict[str, str]:
    """The heir of each id that has ended. `names` has each mention's chain now."""
    ended = claims.table[claims.table.gave_label & ~claims.table.chain.isin(names)]
    votes = Counter(zip(ended.chain, map(names.__getitem__, ended.mention), strict=True))
    return {ended: heir for (ended, heir), _ in reversed(votes.most_common())}


def worth_comparing(earlier: Earlier, store: Store) -> pd.DataFrame:
    """The earlier mentions, but for the lone ones that were not shown and still are not."""
    before, shown = earlier.mentions, values_of(store.chains["id"].filter(store.is_shown))
    is_watched = before.label.isin([row.name for row in earlier.names])
    return before[before.chain.duplicated(keep=False) | before.chain.isin(shown) | is_watched]


class Succession:
    """From the `earlier` result to the `store`. `before` has the earlier mentions of each chain
    that may have changed, and `current` the earlier documents' ids now."""

    def __init__(
        self,
        earlier: Earlier,
        store: Store,
        before: pd.DataFrame,
        current: Mapping[str, str],
        merged: Mapping[str, str],
    ) -> None:
        self._store, self._before = store, before
        self._watched_labels = {row.name for row in earlier.names}
        # The rows of each earlier mention's chain and document, or -1 for one that is gone.
        self._chains = store.chain_rows(pa.array(before.chain, pa.string()))
        rows = {document.id: row for row, document in enumerate(store.inputs)}
        places = before.document.map({then: rows[now] for then, now in current.items()})
        self._documents = places.fillna(-1).to_numpy(int)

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
        had = (self._documents * count + self._chains)[self._chains >= 0]
        is_gained = ~np.isin(documents.astype(np.int64) * count + chains, had)
        gained = np.bincount(chains[is_gained], minlength=count)
        sizes = np.bincount(self._chains[self._chains >= 0], minlength=count)
        is_new = sizes < np.where(store.chains["listed"].is_valid(), 1, 2)
        rows = np.flatnonzero(chosen & (is_new | (gained > 0)))
        named = rows_of(store.chains.select(["id", "label"]).take(rows))
        for row, (name, label) in zip(rows, named, strict=True):
            yield Change(name, "new" if is_new[row] else "grew", None, label, int(gained[row]))

    def _losses(self) -> Iterator[Change]:
        ended = self._before[self._chains < 0].groupby("chain", sort=False).label
        for name, label, size in ended.agg(["last", "size"]).itertuples():
            if size > 1 or label in self._watched_labels:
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
