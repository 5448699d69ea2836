"""Making the links obey a user's corrections. Of two that contradict each other, the later wins."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from corefweave.components.entities import as_columns, plain_traits, traits_of
from corefweave.components.links import join_links, link_table
from corefweave.components.reporting import chain_type
from corefweave.components.state import State
from corefweave.documents import Document, Kind, with_more_mentions
from corefweave.results.corrections import Correction, Place
from corefweave.results.detaching import detached
from corefweave.storage.columns import Column
from corefweave.storage.progress import log
from corefweave.text.collection import MentionKey

Numbered = Sequence[tuple[Correction, list[int]]]  # each with its mentions


class Corrected(NamedTuple):
    state: State
    labels: dict[int, str]  # by a mention of the chain
    types: dict[int, str]  # the same
    corrections: list[Correction]  # all of them, with their words noted
    followed: list[Correction]  # those whose places the documents have
    problems: list[str]


class _Groups:
    """Mentions that are joined, and may not join certain others."""

    def __init__(self, mentions: Iterable[int]) -> None:
        self.sets = DisjointSet(mentions)
        self._rivals: dict[int, dict[int, str]] = defaultdict(dict)  # with who said so, by root

    def objection(self, one: int, other: int) -> str | None:
        rivals = self._rivals.get(self.sets[one], {})
        return next((why for n, why in rivals.items() if self.sets.connected(n, other)), None)

    def join(self, one: int, other: int) -> None:
        rivals = self._rivals.pop(self.sets[one], {}) | self._rivals.pop(self.sets[other], {})
        self.sets.merge(one, other)
        self._rivals[self.sets[one]] = rivals

    def part(self, one: int, other: int, why: str) -> None:
        self._rivals[self.sets[one]][other] = self._rivals[self.sets[other]][one] = why


def correct(state: State, corrections: Sequence[Correction]) -> Corrected:
    if not corrections:
        return Corrected(state, {}, {}, [], [], [])
    documents = {document.id: document for document in state.collection.documents}
    problems, noted, located = [], [], []
    for correction in corrections:
        if problem := _mismatch(correction, documents):
            problems.append(f"{correction.origin} is not applied: {problem}.")
        else:
            words = [documents[name].text[start:end] for name, start, end in correction.places]
            correction = correction.model_copy(update={"words": words})
            keys = _mentions_meant(correction, documents)
            if correction.same and len({kind for *_, kind in keys}) > 1:
                problems.append(
                    f"{correction.origin} is not applied: it joins an event and an entity."
                )
            else:
                located.append((correction, keys))
        noted.append(correction)

    state = with_mentions(state, meant := {key for _, keys in located for key in keys})
    numbers = {k: n for n, k in enumerate(state.collection.mention_keys()) if k in meant}
    before = state.chains()
    numbered = [(correction, [numbers[key] for key in keys]) for correction, keys in located]
    state = _followed(state, numbered, problems)
    labels, types = (_latest(state, numbered, field, problems) for field in ("label", "type"))
    if types and "chain_type" not in state.mention_attributes:
        problems.append("No correction of a type is applied: this model gives no types.")
    new, after = {c.key for c in corrections if not (c.kept_in and c.words)}, state.chains()
    for correction, mentions in (pair for pair in numbered if pair[0].key in new):
        log.info("%s: %s.", correction.origin, _effect(correction, mentions, before, after))
    for problem in problems:
        log.warning(problem)
    return Corrected(
        state, labels, types, noted, [c for c, _ in located], [*dict.fromkeys(problems)]
    )


def with_types(state: State, types: Mapping[int, str]) -> State:
    """The chain of each of those mentions gets that type, unless it is an event."""
    if not types or "chain_type" not in state.mention_attributes:
        return state
    chains, mentions = state.chains().data, state.collection.mentions
    given = {chains[n]: kind for n, kind in types.items() if mentions[n].kind == "entity"}
    found = zip(chains, state.mention_attributes["chain_type"], strict=True)
    return state.add(mentions={"chain_type": (given.get(chain, kind) for chain, kind in found)})


def _followed(state: State, numbered: Numbered, problems: list[str]) -> State:
    """A detachment acts on the chains as the corrections before it have left them. The lists of
    mentions change: a detachment's to all that leave, and a label's to one that stays."""
    waiting: list[tuple[Correction, list[int]]] = []
    for place, (correction, mentions) in enumerate(numbered):
        if correction.same or correction.apart:
            waiting.append((correction, mentions))
        if not correction.detach:
            continue
        state = _relinked(state, waiting[::-1], problems)
        chains, spans = state.chains(), state.collection.mentions
        members = np.flatnonzero(chains == chains[mentions[0]]).tolist()
        if correction.whole_document:
            mentions[:] = [n for n in members if spans[n].document == spans[mentions[0]].document]
        staying = [n for n in members if n not in mentions]
        state = retyped(detached(state, mentions), filter(None, [{*mentions}, {*staying}]))
        waiting = [(c, ends) for c, ends in waiting if c.apart and {*ends}.isdisjoint(mentions)]
        for earlier, anchor in numbered[:place]:
            if earlier.mention and anchor[0] in mentions and staying:
                anchor[0] = staying[0]
    return _relinked(state, waiting[::-1], problems)


def _latest(state: State, numbered: Numbered, field: str, problems: list[str]) -> dict[int, str]:
    """Each chain's latest label or type, by one of its mentions."""
    chains, found = state.chains(), dict[int, tuple[int, Correction]]()
    for correction, mentions in (pair for pair in numbered[::-1] if getattr(pair[0], field)):
        _, later = found.setdefault(chains[mentions[0]], (mentions[0], correction))
        if getattr(later, field) != getattr(correction, field):
            problems.append(_contradiction(correction, later.origin))
    return {mention: getattr(correction, field) for mention, correction in found.values()}


def _effect(
    correction: Correction, mentions: Sequence[int], before: np.ndarray, after: np.ndarray
) -> str:
    """From each mention's chain, before all the corrections and after them."""

    def moved(chains: np.ndarray) -> int:
        """All but the largest of the chains that the correction's mentions are in."""
        sizes = [int((chains == chain).sum()) for chain in set(chains[list(mentions)])]
        return sum(sizes) - max(sizes, default=0)

    first, *others = (repr(" ".join(words.split())[:40]) for words in correction.words or ())
    if correction.same:
        return f"{first} joins {' and '.join(others)}. Mentions moved: {moved(before)}"
    if correction.apart:
        count = moved(after) if len(set(before[list(mentions)])) < len(mentions) else 0
        return f"{first} is apart from {' and '.join(others)}. Mentions moved: {count}"
    if correction.detach:
        return f"{first} leaves its chain. Mentions moved: {len(mentions)}"
    size = (after == after[mentions[0]]).sum()
    return (
        f"the chain of {first} is now {correction.label or correction.type!r}. Its mentions: {size}"
    )


def _contradiction(correction: Correction, later: str) -> str:
    return f"{correction.origin} contradicts {later}, which is later, and wins."


def _mismatch(correction: Correction, documents: Mapping[str, Document]) -> str | None:
    for number, (name, start, end) in enumerate(correction.places):
        if name not in documents:
            return f"there is no document {name!r}"
        words = documents[name].text[start:end]
        if end > len(documents[name].text) or not words.strip():
            return f"{name!r} has no words at {start}-{end}"
        if correction.words and words != (noted := correction.words[number]):
            return f"{name!r} now has {words[:40]!r} at {start}-{end}, not {noted[:40]!r}"
    return None


def _mentions_meant(correction: Correction, documents: Mapping[str, Document]) -> list[MentionKey]:
    """Between two that fit alike, the kind that the correction's other places have decides."""

    def meant(place: Place, kind: Kind) -> MentionKey:
        name, start, end = place
        fits = [
            (m.end == end, overlap, m.start - m.end, m.kind == kind, (name, m.start, m.end, m.kind))
            for m in documents[name].mentions or ()
            if (overlap := min(m.end, end) - max(m.start, start)) > 0
            and correction.kind in (None, m.kind)
        ]
        return max(fits)[-1] if fits else (name, start, end, "entity")

    kinds: tuple[Kind, ...] = "entity", "event"
    readings = [[meant(place, kind) for place in correction.places] for kind in kinds]
    return min(readings, key=lambda keys: len({kind for *_, kind in keys}))


def with_mentions(state: State, wanted: set[MentionKey]) -> State:
    new = defaultdict(list)
    for name, start, end, kind in wanted.difference(state.collection.mention_keys()):
        new[name].append((start, end, kind))
    if not new:
        return state
    state = state.with_documents(
        with_more_mentions(d, new[d.id]) if d.id in new else d for d in state.collection.documents
    )
    if "chain_type" not in state.mention_attributes:
        return state
    added = np.flatnonzero([kind is None for kind in state.mention_attributes["type"]])
    traits = as_columns(plain_traits(state.collection, number) for number in added.data)
    columns = {}
    for name, values in (traits | {"chain_type": traits["type"]}).items():
        columns[name] = Column(state.mention_attributes[name])
        columns[name].put(added, values)
    return state.add(mentions=columns)


def _relinked(state: State, latest_first: Numbered, problems: list[str]) -> State:
    """The model's links then follow, best first. So a chain that must part does so at the weakest
    link between the two mentions."""
    if not latest_first:
        return state
    chains = state.chains().data
    named = {chains[mention] for _, mentions in latest_first for mention in mentions}
    touched = [number for number, chain in enumerate(chains) if chain in named]
    groups, added, joined_by = _Groups(touched), [], dict[int, str]()
    for correction, mentions in latest_first:
        objections = []
        for one, other in pairwise(mentions) if correction.same else ():
            if objection := groups.objection(one, other):
                objections.append(objection)
            elif one != other:
                groups.join(one, other)
                added.append((one, other, 1.0))
                joined_by |= dict.fromkeys((one, other), correction.origin)
        for one, other in combinations(mentions, 2) if correction.apart else ():
            if one == other:
                problems.append(f"{correction.origin} keeps a mention apart from itself.")
            elif groups.sets.connected(one, other):
                objections.append(joined_by[one])
            else:
                groups.part(one, other, correction.origin)
        problems += [_contradiction(correction, later) for later in dict.fromkeys(objections)]

    links, refused = state.links, []
    inside = links[links["first"].isin(touched)].sort_values(
        "score", ascending=False, kind="stable"
    )
    for row, one, other in inside[["first", "second"]].itertuples(True, None):
        if groups.objection(one, other):
            refused.append(row)
        else:
            groups.join(one, other)
    state = replace(state, links=join_links([links.drop(refused), link_table(added, "correction")]))
    return retyped(state, groups.sets.subsets())


def retyped(state: State, chains: Iterable[set[int]]) -> State:
    if "chain_type" not in state.mention_attributes:
        return state
    types, traits = Column(state.mention_attributes["chain_type"]), traits_of(state)
    for mentions in chains:
        described = [traits[number] for number in sorted(mentions)]
        found = chain_type([mention for mention in described if mention.role] or described)
        types.put(np.fromiter(mentions, int), [found])
    return state.add(mentions={"chain_type": types})
