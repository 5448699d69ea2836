"""What a chain says for sure. Two chains whose facts conflict are never merged."""

from dataclasses import dataclass, field, fields
from datetime import date
from typing import Self

from corefweave.text.times import When

Ids = frozenset[int]  # chains of entities


@dataclass(frozen=True, slots=True)
class Facts:
    # Of an entity.
    named: Ids = frozenset()
    genders: frozenset[str] = frozenset()
    sorts: frozenset[str] = frozenset()  # one person, or a named place: what a type is sure of
    # Of an event. Actors are the people with names; speakers are whoever said something.
    actors: Ids = frozenset()
    targets: Ids = frozenset()
    speakers: Ids = frozenset()
    bodies: Ids = frozenset()  # the named organizations that act
    company: Ids = frozenset()  # all that its sentences name
    titles: frozenset[str] = frozenset()  # the words that tell one named event from another
    opponents: Ids = frozenset()
    scores: frozenset[tuple[int, int]] = frozenset()
    involved: Ids = frozenset()
    places: Ids = frozenset()
    known_places: Ids = frozenset()  # all that its documents name
    moods: frozenset[str] = frozenset()
    told_by: frozenset[date] = frozenset()  # the dates of articles in which it is past
    # Of either.
    times: frozenset[When] = field(default_factory=frozenset)

    def __or__(self, other: Self) -> "Facts":
        return Facts(*(getattr(self, name) | getattr(other, name) for name in _FIELDS))

    def conflict(self, other: Self) -> str | None:
        for name in ("named", "genders", "sorts", "moods", "speakers", "scores", "titles"):
            if _differ(getattr(self, name), getattr(other, name)):
                return name
        for name in ("actors", "targets", "opponents"):
            mine, theirs = getattr(self, name), getattr(other, name)
            # "Ann met Bo" is "Bo met Ann".
            if _differ(mine, theirs) and not (mine & other.involved and theirs & self.involved):
                return name
        # A firm may stand for its owner or its country, but then the sentence mostly has both.
        is_company = self.bodies & other.company or other.bodies & self.company
        if _differ(self.bodies, other.bodies) and not is_company:
            return "bodies"
        # A town and its country differ too, but an article that names one seldom lacks the other.
        is_nested = self.places & other.known_places or other.places & self.known_places
        if _differ(self.places, other.places) and not is_nested:
            return "places"
        if any(mine.excludes(theirs) for mine in self.times for theirs in other.times):
            return "times"
        if self._is_told_before(other) or other._is_told_before(self):
            return "told_by"
        return None

    def _is_told_before(self, other: "Facts") -> bool:
        return bool(self.told_by) and any(when.is_after(min(self.told_by)) for when in other.times)


_FIELDS = [declared.name for declared in fields(Facts)]


def _differ(one: frozenset, other: frozenset) -> bool:
    return bool(one and other) and one.isdisjoint(other)
