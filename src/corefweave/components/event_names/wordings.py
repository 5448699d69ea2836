"""Which wordings of events are names, as "the Iraq war" is and "the Senate vote" is not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.event_names.nouns import EventNoun, EventWording
from corefweave.components.groups import commonest, grouped

LEAST_STORIES = 3  # two like incidents may share a wording, and are two stories
MOST_DOUBT = 0.25  # documents that show a wording to fit several events, for each that is definite
LONGEST_SILENCE = 180  # days; after a longer one, a wording may be that of next year's edition
LEAST_AGREEMENT = 0.5  # of the documents that have two names, those that link them
LEAST_SHARE = 0.1  # of the documents with the rarer one, so that no slip joins two large chains
NEAREST = 2  # two nouns are synonyms if each is among so many that are nearest to the other

Uses = Mapping[EventWording, Sequence[EventNoun]]


def event_names(
    nouns: Sequence[EventNoun], vectors: Mapping[str, np.ndarray]
) -> dict[EventWording, int]:
    """The wordings that are names, with one number for those of one event. `vectors` has one
    for each noun in the collection."""
    uses = grouped(nouns, lambda noun: noun.wording)
    spelt_out = dict(_names_with_fuller_forms(uses))
    names = DisjointSet(spelt_out)
    nested = ((name, other) for name, some in spelt_out.items() for other in some if other in names)
    witnessed = _linked_by_documents({name: uses[name] for name in spelt_out})
    for one, other in (*nested, *witnessed, *_synonyms(spelt_out, vectors)):
        names.merge(one, other)
    return {name: uses[names[name]][0].mention for name in spelt_out}


def _names_with_fuller_forms(uses: Uses) -> Iterator[tuple[EventWording, list[EventWording]]]:
    """Several stories put "the" before a name, as if their readers knew of only one such event."""
    definite = {
        wording: some
        for wording, every in uses.items()
        if (some := [noun for noun in every if noun.is_known])
    }
    sizes = {wording: len(_documents(some)) for wording, some in definite.items()}
    by_modifier = defaultdict(list)
    for wording in definite:
        for modifier in wording.modifiers:
            by_modifier[wording.noun, modifier].append(wording)
    for wording, some in definite.items():
        if len({noun.story for noun in some}) < LEAST_STORIES or _may_be_yearly(some):
            continue
        near = min((by_modifier[wording.noun, m] for m in wording.modifiers), key=len)
        fuller = [other for other in near if other.modifiers > wording.modifiers]
        usual = max(fuller, key=sizes.__getitem__, default=wording)
        # "The 2016 primary" and "the 2020 primary" show that "the primary" is no name.
        doubts = sum(sizes[other] for other in fuller if not other.is_nested_with(usual))
        doubts += len(_documents(uses[wording]) - _documents(of_one_event(uses[wording])))
        # Where the dates are unknown, any doubt may be the sign of another year's edition.
        is_dated = some[0].has_year or any(noun.day for noun in some)
        if doubts <= MOST_DOUBT * sizes[wording] * is_dated:
            yield wording, [other for other in fuller if other.is_nested_with(usual)]


def of_one_event(nouns: Sequence[EventNoun]) -> list[EventNoun]:
    """Less those that are one of several, or of another year than most."""
    years = None, commonest(noun.year for noun in nouns)
    return [noun for noun in nouns if noun.year in years and not noun.is_one_of_several]


def _may_be_yearly(nouns: Sequence[EventNoun]) -> bool:
    days = sorted(noun.day for noun in nouns if noun.day and not noun.has_year)
    return any((later - earlier).days > LONGEST_SILENCE for earlier, later in pairwise(days))


def _linked_by_documents(names: Uses) -> Iterator[tuple[EventWording, EventWording]]:
    every = (noun for of_name in names.values() for noun in of_name)
    witnesses: dict[tuple[EventWording, EventWording], set[int]] = defaultdict(set)
    for (document, _), chain in grouped(every, lambda noun: (noun.document, noun.chain)).items():
        for pair in combinations(dict.fromkeys(noun.wording for noun in chain), 2):
            witnesses[pair].add(document)
    for pair, agreeing in witnesses.items():
        one, other = (_documents(names[name]) for name in pair)
        least = LEAST_AGREEMENT * len(one & other), LEAST_SHARE * min(len(one), len(other))
        if len(agreeing) >= max(2, *least):
            yield pair


def _synonyms(
    names: Iterable[EventWording], vectors: Mapping[str, np.ndarray]
) -> Iterator[tuple[EventWording, EventWording]]:
    """Such as "the Mueller probe" and "the Mueller inquiry", which the reader seldom links."""
    known = grouped((name for name in names if name.noun in vectors), lambda name: name.modifiers)
    if not (pairs := [pair for alike in known.values() for pair in combinations(alike, 2)]):
        return
    nouns, table = list(vectors), np.array(list(vectors.values()))
    table -= table.mean(0)
    table /= np.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-6)

    def is_near(noun: str, other: str) -> bool:
        cosines = table @ table[nouns.index(noun)]
        cosine = cosines[nouns.index(other)]
        return cosine > 0 and (cosines > cosine).sum() <= NEAREST

    yield from ((a, b) for a, b in pairs if is_near(a.noun, b.noun) and is_near(b.noun, a.noun))


def _documents(nouns: Iterable[EventNoun]) -> set[int]:
    return {noun.document for noun in nouns}
