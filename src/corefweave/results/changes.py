"""What a run changed in the chains of an earlier result, and where the ids that it ended lead."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from typing import Literal, get_args

from corefweave.formats.xlsx import Table
from corefweave.results.chains import Chain
from corefweave.results.naming import Claim
from corefweave.results.saved import Earlier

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
    """`current` has the earlier documents' ids now. `claims` and `names` give each mention's
    chain then and now."""

    def __init__(
        self,
        earlier: Earlier,
        current: Mapping[str, str],
        claims: Iterable[Claim | None],
        names: Sequence[str],
    ) -> None:
        self._had: dict[str, set[str | None]] = defaultdict(set)  # each earlier chain's documents
        self._labels: dict[str, str] = {}
        columns = (earlier.mentions[column].tolist() for column in ("chain", "label", "document"))
        for name, label, document in zip(*columns, strict=True):
            self._had[name].add(current.get(document))
            self._labels[name] = label
        self._sizes, self._living = Counter(earlier.mentions.chain), set(names)
        self._watched_labels = {row.name for row in earlier.names}
        votes = Counter(
            (claim.chain, name)
            for claim, name in zip(claims, names, strict=True)
            if claim and claim.gave_label and claim.chain not in self._living
        )
        merged = {ended: heir for (ended, heir), _ in reversed(votes.most_common())}
        older = {ended: merged.get(heir, heir) for ended, heir in earlier.successors.items()}
        self.successors = {
            ended: heir
            for ended, heir in (older | merged).items()
            if heir in self._living and ended not in self._living
        }

    def changes(self, chains: Sequence[Chain], watched: Container[str]) -> list[Change]:
        """Of the chains of two mentions or more, and of the `watched` ones even with one."""
        found = [*self._gains(chains, watched), *self._losses()]
        return sorted(found, key=lambda c: (get_args(ChangeKind).index(c.change), -c.new_documents))

    def _gains(self, chains: Sequence[Chain], watched: Container[str]) -> Iterator[Change]:
        for chain in chains:
            least = 1 if chain.id in watched else 2
            if len(chain.mentions) < least:
                continue
            gained = len(set(chain.documents).difference(self._had.get(chain.id, ())))
            if self._sizes[chain.id] < least:
                yield Change(chain.id, "new", None, chain.label, gained)
            elif gained:
                yield Change(chain.id, "grew", None, chain.label, gained)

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
