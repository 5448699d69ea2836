"""Which stored chain each new mention joins, by a run over the new documents and their context.

That run knows less of the stored documents than the store does. So it parts no stored chain, and
merges one into another only if it has seen all of it, and both are events that nobody corrected.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.groups import grouped
from corefweave.components.state import State
from corefweave.results.known_names import KnownName
from corefweave.results.store.store import Store


class Graft:
    """`rows` has each mention's row, which for a new one lies past the store's. `listed` has the
    user's names, by a mention of each one's chain."""

    def __init__(
        self, store: Store, state: State, rows: np.ndarray, listed: Mapping[int, KnownName]
    ) -> None:
        self._store, self._state = store, state
        self.is_new: list[bool] = (rows >= len(store.mentions)).tolist()
        # A stored chain goes by its row, and a new one by a negative number.
        self._found = (-1 - state.chains()).tolist()
        padded = np.append(store.chain_of, -1)[rows.clip(max=len(store.mentions))]
        self._before: list[int] = padded.tolist()
        self.merged: dict[int, int] = {}  # into which stored chain each ended one goes
        self._listed = store.given("listed")
        is_uncorrected = store.chains["correction"].is_null().to_numpy()
        self._may_merge = store.chains_with("kind", "event") & is_uncorrected
        names = {self._found[mention]: row.name for mention, row in listed.items()}
        members = grouped(range(len(rows)), self._found.__getitem__)
        self._heirs = {
            chain: self._heir(chain, mentions, names.get(chain))
            for chain, mentions in members.items()
            if any(self.is_new[mention] for mention in mentions)
        }
        self.chains = [
            self._heirs[found] if is_new else self.merged.get(before, before)
            for found, before, is_new in zip(self._found, self._before, self.is_new, strict=True)
        ]

    def _heir(self, chain: int, mentions: Sequence[int], name: str | None) -> int:
        """The stored chain that has most of the mentions. Two of the user's names never meet."""
        votes = Counter(self._before[mention] for mention in mentions if not self.is_new[mention])
        fitting = (c for c in votes if name is None or self._listed.get(c) in (None, name))
        sizes = self._store.sizes
        heir = max(
            fitting,
            key=lambda c: (bool(name and c in self._listed), votes[c], sizes[c]),
            default=chain,
        )
        if heir >= 0 and self._may_merge[heir]:
            whole = (c for c in votes if c != heir and votes[c] == sizes[c] and self._may_merge[c])
            self.merged |= dict.fromkeys(whole, heir)
        return heir

    def links(self) -> pd.DataFrame:
        """Those of the run's links that, with the stored ones, make these chains. Where they
        leave a gap, a link into another stored chain is moved to a mention of the heir."""
        links, candidates = self._state.links, sorted(self._candidates())
        parts = DisjointSet(self._part(end) for *_, ends in candidates for end in ends)
        kept = {
            number: ends for *_, number, ends in candidates if parts.merge(*map(self._part, ends))
        }
        first, second = np.array([kept[number] for number in sorted(kept)], int).reshape(-1, 2).T
        return links.iloc[sorted(kept)].assign(first=first, second=second).reset_index(drop=True)

    def _candidates(self) -> Iterator[tuple[bool, float, int, tuple[int, ...]]]:
        """Each sorts by whether it was moved, and then by its score."""
        stored_last = sorted(range(len(self.chains)), key=lambda mention: not self.is_new[mention])
        anchors = {(self._found[mention], self.chains[mention]): mention for mention in stored_last}
        rows = self._state.links[["first", "second", "score"]].itertuples(False, None)
        for number, (*ends, score) in enumerate(rows):
            if (heir := self._heirs.get(found := self._found[ends[0]])) is not None:
                moved = [end if self.chains[end] == heir else anchors[found, heir] for end in ends]
                yield moved != ends, -score, number, tuple(moved)

    def _part(self, mention: int) -> Hashable:
        """The mentions of a stored chain are joined already."""
        return (mention,) if self.is_new[mention] else self._before[mention]
