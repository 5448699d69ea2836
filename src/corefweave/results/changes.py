"""What a run changed in the chains of an earlier result, and where the ids that it ended lead."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from itertools import islice
from typing import Literal, get_args

import numpy as np
import pandas as pd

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
    """`before` has the earlier mentions of each chain that may have changed. `current` has the
    earlier documents' ids now, and `living` the ids of all the chains."""

    def __init__(
        self,
        earlier: Earlier,
        before: pd.DataFrame,
        current: Mapping[str, str],
        merged: Mapping[str, str],
        living: Container[str],
    ) -> None:
        self._had: dict[str, set[str | None]] = defaultdict(set)  # each earlier chain's documents
        self._labels: dict[str, str] = {}
        columns = (before[column].tolist() for column in ("chain", "label", "document"))
        for name, label, document in zip(*columns, strict=True):
            self._had[name].add(current.get(document))
            self._labels[name] = label
        self._sizes, self._living = Counter(before.chain), living
        self._watched_labels = {row.name for row in earlier.names}
        older = {ended: merged.get(heir, heir) for ended, heir in earlier.successors.items()}
        self.successors = {
            ended: heir
            for ended, heir in {**older, **merged}.items()
            if heir in living and ended not in living
        }

    def changes(self, store: Store, chosen: np.ndarray) -> list[Change]:
        """The gains of those `chosen` chains that are shown, and all the losses."""
        found = [*self._gains(store, chosen & store.is_shown), *self._losses()]
        return sorted(found, key=lambda c: (get_args(ChangeKind).index(c.change), -c.new_documents))

    def _gains(self, store: Store, chosen: np.ndarray) -> Iterator[Change]:
        chains, documents, _ = store.appearances
        ids = (store.inputs[row].id for row in documents[chosen[chains]].tolist())
        rows = rows_of(store.chains.filter(chosen), "id", "label", "listed")
        for (name, label, listed), count in zip(rows, store.document_counts[chosen], strict=True):
            gained = len(set(islice(ids, count)).difference(self._had.get(name, ())))
            if self._sizes[name] < (1 if listed else 2):
                yield Change(name, "new", None, label, gained)
            elif gained:
                yield Change(name, "grew", None, label, gained)

    def _losses(self) -> Iterator[Change]:
        for name, label in self._labels.items():
            if name not in self._living and (
                self._sizes[name] > 1 or label in self._watched_labels
            ):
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
