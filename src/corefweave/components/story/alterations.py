"""Made-up hard negatives. Corpora seldom have two mentions that read alike and differ in one fact,
as two arrests in one report do, so some mentions are given another party, name, time or mood."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from corefweave.components.story.facts import EventFacts
from corefweave.components.story.items import Item
from corefweave.components.story.wording import one_hot
from corefweave.text.times import When

# For each fact that names a party, the bags that name it too.
PARTIES = {
    "actors": "agent",
    "speakers": "agent",
    "organizations": "agent",
    "targets": "patient",
    "places": "place",
}
ALTERED = (*PARTIES, "title", "times", "moods", "genders")
SHIFT_DAYS = 3


def altered(item: Item, rng: np.random.Generator) -> Item | None:
    """None if it states no fact that could be another."""
    ways = list(_ways(item))
    return ways[rng.integers(len(ways))]() if ways else None


def _ways(item: Item) -> Iterator[Callable[[], Item]]:
    facts = item.facts
    if facts.times:
        yield partial(_at_another_time, item)
    if not isinstance(facts, EventFacts):
        if facts.genders:
            yield lambda: item._replace(facts=facts._replace(genders=frozenset(["another"])))
        return
    yield from (partial(_with_stranger, item, facts, n) for n in PARTIES if getattr(facts, n))
    if facts.title:
        yield partial(_under_another_title, item, facts)
    if "asserted" in facts.moods and facts.involved:
        yield partial(_only_proposed, item, facts)


def _with_stranger(item: Item, facts: EventFacts, party: str) -> Item:
    known, role, stranger = getattr(facts, party), PARTIES[party], -(10**9) - item.mention
    sets = {
        name: (values - known) | {stranger}
        for name, values in facts._asdict().items()
        if not known.isdisjoint(values)
    }
    names = set(map(str, known))
    bags = {
        bag: [str(stranger) if term in names else term for term in item.bags[bag]]
        for bag in (role, "involved", "company")
    }
    bags[f"{role} words"] = [str(stranger)]
    return item._replace(facts=facts._replace(**sets), bags={**item.bags, **bags})


def _under_another_title(item: Item, facts: EventFacts) -> Item:
    title = frozenset([f"title {item.mention}"])
    modifiers = (facts.modifiers - facts.title) | title
    names = (facts.passage_names - facts.title) | title
    return item._replace(
        facts=facts._replace(title=title, modifiers=modifiers, passage_names=names)
    )


def _at_another_time(item: Item) -> Item:
    times = frozenset(map(_shifted, item.facts.times))
    bags = {"time": [*map(str, times)]} if "time" in item.bags else {}
    return item._replace(facts=item.facts._replace(times=times), bags={**item.bags, **bags})


def _shifted(when: When) -> When:
    return When(
        when.year and when.year - 4,  # which keeps a leap year one
        when.month if when.year or not when.month else when.month % 12 + 1,
        when.day,
        None if when.weekday is None else (when.weekday + SHIFT_DAYS) % 7,
    )


def _only_proposed(item: Item, facts: EventFacts) -> Item:
    return item._replace(
        facts=facts._replace(moods=frozenset(["unreal"]), told_by=frozenset()),
        bags={**item.bags, "mood": ["unreal"]},
        flags={**item.flags, **one_hot("mood", "unreal")},
    )
