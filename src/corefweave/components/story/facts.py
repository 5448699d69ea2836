"""What a text states of an entity or an event, and where two such statements agree or clash."""

from collections.abc import Callable, Sequence
from datetime import date
from operator import or_
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from corefweave.components.linking.features import Columns, ordered
from corefweave.text.tfidf import tfidf
from corefweave.text.times import When

Ids = frozenset[int]  # chains of entities


class EntityFacts(NamedTuple):
    genders: frozenset[str] = frozenset()
    sorts: frozenset[str] = frozenset()  # one person, or a named place: what a type is sure of
    times: frozenset[When] = frozenset()


class EventFacts(NamedTuple):
    actors: Ids = frozenset()  # people with names, as are the targets
    targets: Ids = frozenset()
    speakers: Ids = frozenset()
    organizations: Ids = frozenset()  # the named ones that act
    involved: Ids = frozenset()
    places: Ids = frozenset()
    sentence_names: Ids = frozenset()
    document_places: Ids = frozenset()
    title: frozenset[str] = frozenset()  # the names and numbers before its noun
    modifiers: frozenset[str] = frozenset()  # all the content words there
    years: frozenset[str] = frozenset()  # that its sentence has
    passage_names: frozenset[str] = frozenset()  # of its sentence and those around it
    passage_words: frozenset[str] = frozenset()
    moods: frozenset[str] = frozenset()
    times: frozenset[When] = frozenset()
    told_by: frozenset[date] = frozenset()  # the dates of articles in which it is past


Facts = EntityFacts | EventFacts
# One event's role may be another's company: "Ann met Bo" is "Bo met Ann", and a firm may stand for
# its owner, or a country for its town.
_AMONG = (
    ("actors", "involved"),
    ("actors", "sentence_names"),
    ("targets", "involved"),
    ("organizations", "sentence_names"),
    ("places", "document_places"),
    ("title", "passage_names"),
)


def united(one: Facts, other: Facts) -> Facts:
    return type(one)(*map(or_, one, other))


def fact_columns(facts: Sequence[Facts], ends: np.ndarray) -> Columns:
    """A fact `differs` if both state it and they have nothing in common."""
    sets = {name: _Sets(values) for name, *values in zip(facts[0]._fields, *facts, strict=True)}
    (first, second), columns = ends.T, Columns()
    for name in (name for name in sets if name not in ("times", "told_by")):
        shared = sets[name].cosines(sets[name], first, second)
        columns[f"shared {name}"] = shared
        columns[f"{name} differ"] = sets[name].has[first] & sets[name].has[second] & (shared == 0)
    times = sets["times"]
    columns["both have times"] = times.has[first] & times.has[second]
    columns["times differ"] = times.any(times, When.excludes, first, second)
    if "told_by" not in sets:
        return columns
    ways = (first, second), (second, first)
    early = (times.any(sets["told_by"], When.is_after, *way) for way in ways)
    columns["told before its day"] = or_(*early)
    for role, among in _AMONG:
        found = (
            sets[role].has[a] * np.where(sets[role].cosines(sets[among], a, b), 1, -1)
            for a, b in ways
        )
        columns |= ordered(f"{role} among {among}", *found)
    return columns


class _Sets:
    """A set for each item. Few are distinct, so only those are compared."""

    def __init__(self, values: Sequence[frozenset[Any]]) -> None:
        self.numbers, self.distinct = pd.factorize(np.fromiter(values, object, len(values)))
        self.has = np.array(list(map(bool, self.distinct)))[self.numbers]

    def cosines(self, other: "_Sets", mine: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        if not (self.has.any() and other.has.any()):
            return np.zeros(len(mine), np.float32)
        rows, count = tfidf(map(sorted, [*self.distinct, *other.distinct])), len(self.distinct)
        table = (rows[:count] @ rows[count:].T).toarray()
        return table[self.numbers[mine], other.numbers[theirs]]

    def any(
        self, other: "_Sets", test: Callable[[Any, Any], bool], mine: np.ndarray, theirs: np.ndarray
    ) -> np.ndarray:
        table = [
            [any(test(a, b) for a in one for b in another) for another in other.distinct]
            for one in self.distinct
        ]
        return np.array(table)[self.numbers[mine], other.numbers[theirs]]
