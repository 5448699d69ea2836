"""Average-link clustering that never merges two chains with different names."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from corefweave.components.story.scorer import Scores


class Merge(NamedTuple):
    first: int  # the two items that are most alike
    second: int
    score: float  # the mean over all the pairs between the two sides


class _Between(NamedTuple):
    total: float
    best: tuple[float, int, int]  # of the pairs that may carry a link; below 0 if none may

    def __add__(self, other: "_Between") -> "_Between":  # type: ignore[override]
        return _Between(self.total + other.total, max(self.best, other.best))


def cluster(
    named: Sequence[frozenset[int]],
    starts: Sequence[Hashable],
    scores: Scores,
    may_link: Sequence[bool],
    threshold: float,
) -> Iterator[Merge]:
    """Items with the same one of `starts` begin together. Any pair counts in a mean, but two
    clusters merge only through one that `may_link`."""
    firsts: dict[Hashable, int] = {}
    cluster_of = [firsts.setdefault(start, item) for item, start in enumerate(starts)]
    sizes, known = Counter(cluster_of), dict.fromkeys(cluster_of, frozenset[int]())
    for first_item, names in zip(cluster_of, named, strict=True):
        known[first_item] |= names
    edges: dict[int, dict[int, _Between]] = {number: {} for number in sizes}

    def add(one: int, other: int, between: _Between) -> None:
        earlier = edges[one].get(other)
        edges[one][other] = edges[other][one] = earlier + between if earlier else between

    for (first, second), score, may in zip(
        scores.ends.tolist(), scores.scores.tolist(), may_link, strict=True
    ):
        if cluster_of[first] != cluster_of[second]:
            add(
                cluster_of[first],
                cluster_of[second],
                _Between(score, (score if may else -1, first, second)),
            )

    def offers(one: int) -> Iterator[tuple[float, int, int, int]]:
        for other, (total, best) in edges[one].items():
            if (mean := total / sizes[one] / sizes[other]) > threshold and best[0] > 0:
                yield -mean, min(one, other), max(one, other), sizes[one] + sizes[other]

    waiting = sorted({offer for number in sizes for offer in offers(number)})
    while waiting:
        mean, one, other, size = heapq.heappop(waiting)
        is_current = one in sizes and other in sizes and sizes[one] + sizes[other] == size
        if not is_current or (known[one] and known[other] and known[one].isdisjoint(known[other])):
            continue
        yield Merge(*edges[one].pop(other).best[1:], -mean)
        sizes[one] += sizes.pop(other)
        known[one] |= known.pop(other)
        for third, between in edges.pop(other).items():
            if third != one:
                del edges[third][other]
                add(one, third, between)
        for offer in offers(one):
            heapq.heappush(waiting, offer)
