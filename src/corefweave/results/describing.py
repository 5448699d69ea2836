"""From the mentions of chains to their labels and records."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corefweave.components.entities import Traits, plain_traits, traits_of
from corefweave.components.groups import grouped, grouped_numbers
from corefweave.components.state import State
from corefweave.nn.processes import in_processes
from corefweave.results.known_names import KnownName
from corefweave.results.labels import best_name, commonest_wording, company
from corefweave.results.namesakes import distinct_labels
from corefweave.results.records import Record, Recorder
from corefweave.results.store.schemas import CHAINS, ROLES, table_of

EVENTS_PER_TASK = 2000
LEAST_CONFIDENCE = 0.5  # below it, most pairs of an event's mentions are likely to be wrong


class Settled(NamedTuple):
    """What is known of some chains beforehand, by their ids. `corrected` has the `label` and the
    `type` that corrections gave each chain that they name, or None for either."""

    listed: Mapping[str, KnownName]  # in the user's table of names
    corrected: Mapping[str, Mapping[str, str | None]]
    stored_labels: Mapping[str, str] = {}

    @property
    def labels(self) -> dict[str, str]:
        listed = {chain: row.name for chain, row in self.listed.items()}
        return listed | self._corrected("label") | dict(self.stored_labels)

    @property
    def types(self) -> dict[str, str]:
        listed = {chain: row.type for chain, row in self.listed.items() if row.type}
        return listed | self._corrected("type")

    def _corrected(self, field: str) -> dict[str, str]:
        return {chain: value for chain, said in self.corrected.items() if (value := said[field])}


class Descriptions(NamedTuple):
    """Mentions have their numbers in the collection."""

    chains: pa.Table
    roles: pa.Table
    days: dict[int, str]  # of the mentions of events whose own sentences give one


Members = Sequence[list[int]]  # the mentions of each chain
Describe = Callable[[list[int]], Record]


def describe_chains(
    state: State,
    names: Sequence[str],
    mentions: np.ndarray,
    dates: Mapping[str, date],
    confidences: Mapping[str, float],
    settled: Settled,
) -> Descriptions:
    """The chains of these `mentions`, which come by date and include every entity's. `names` has
    each mention's chain."""
    collection, types = state.collection, state.mention_attributes.get("chain_type")
    is_event = np.fromiter((mention.kind == "event" for mention in collection.mentions), bool)
    keys = np.array(names, object)
    entities, events = (
        grouped_numbers(some, keys[some])
        for some in (mentions[~is_event[mentions]], mentions[is_event[mentions]])
    )
    given = settled.labels
    describe_entity, describe_event = (_described if types else _worded)(
        state, names, entities, dates, given
    )
    named = _named_chains(state, names)

    def row(members: list[int], record: Record) -> tuple:
        name, kind = names[members[0]], types[members[0]] if types else None
        is_doubtful = kind == "occurrence" and confidences.get(name, 1) < LEAST_CONFIDENCE
        listed = settled.listed.get(name)
        return (
            name,
            "event" if is_event[members[0]] else "entity",
            given.get(name, record.label),
            round(confidences[name], 2) if name in confidences else None,
            kind,
            (listed and listed.id) or _wikidata_id(state, members),
            record.place,
            record.when,
            record.evidence,
            record.participants,
            record.agents,
            record.patients,
            record.is_when_inferred,
            record.is_vague or kind in ("reporting", "other") or is_doubtful,
            name in named,
            settled.corrected.get(name),
            listed and listed.name,
        )

    def describe_events(first: int) -> tuple[pa.Table, pa.Table, dict[int, str]]:
        part = events[first : first + EVENTS_PER_TASK]
        records = list(map(describe_event, part))
        tellings = [telling for record in records for telling in record.tellings]
        roles = ((telling.mention, *role) for telling in tellings for role in telling.roles)
        days = {telling.mention: telling.day for telling in tellings if telling.day}
        return table_of(map(row, part, records), CHAINS), table_of(roles, ROLES), days

    tables = [table_of(map(row, entities, map(describe_entity, entities)), CHAINS)]
    del describe_entity  # with its labels, before workers are forked
    roles, days = [table_of((), ROLES)], dict[int, str]()
    firsts = range(0, len(events), EVENTS_PER_TASK)
    parts = in_processes(describe_events, firsts, "Describing events", len(events))
    for its_chains, its_roles, its_days in parts:
        tables.append(its_chains)
        roles.append(its_roles)
        days |= its_days
    return Descriptions(pa.concat_tables(tables), pa.concat_tables(roles), days)


def _named_chains(state: State, names: Sequence[str]) -> set[str]:
    """The entities that have a name, which a date has not."""
    collection = state.collection
    traits: Iterable[Traits] = map(partial(plain_traits, collection), range(len(names)))
    if "chain_type" in state.mention_attributes:
        traits = traits_of(state)
    found = zip(names, traits, collection.mentions, strict=True)
    return {name for name, t, m in found if t.name and t.type != "time" and m.kind == "entity"}


def _wikidata_id(state: State, mentions: Sequence[int]) -> str | None:
    """That of the country that most of the chain's documents name."""
    items = state.mention_attributes.get("wikidata")
    if not items or not (found := Counter(filter(None, map(items.__getitem__, mentions)))):
        return None
    documents = {state.collection.mentions[number].document for number in mentions}
    item, count = found.most_common(1)[0]
    return item if 2 * count > len(documents) else None


def _described(
    state: State,
    names: Sequence[str],
    entities: Members,
    dates: Mapping[str, date],
    given: Mapping[str, str],
) -> tuple[Describe, Describe]:
    """For entities, and for events."""
    collection, traits = state.collection, traits_of(state)
    types, cited = state.mention_attributes["chain_type"], state.mention_attributes.get("label")
    labels, named = {}, {}
    for members in entities:
        name = names[members[0]]
        labels[name] = given.get(name) or best_name(collection, traits, members, cited)
        if any(traits[number].name for number in members):
            named[name] = members
    unlabelled = {name for name, label in labels.items() if not label}
    recorder = Recorder(collection, traits, names, unlabelled, dates)
    distinct = distinct_labels(state, traits, named, labels)
    parts = grouped(sorted(state.includes), lambda pair: names[pair[0]])

    def label(mention: int) -> str:
        return distinct.get(name := names[mention]) or labels[name] or f"unnamed {types[mention]}"

    def describe_entity(members: list[int]) -> Record:
        if not labels[name := names[members[0]]] and name in parts:
            return Record(" + ".join(label(part) for _, part in parts[name]))
        return Record(label(members[0]), is_vague=not labels[name])

    return describe_entity, recorder


def _worded(
    state: State,
    names: Sequence[str],
    entities: Members,
    dates: Mapping[str, date],
    given: Mapping[str, str],
) -> tuple[Describe, Describe]:
    """For a model that says nothing of its mentions but where they are."""
    collection = state.collection

    def wording(members: list[int]) -> str:
        return given.get(names[members[0]]) or commonest_wording(collection, members)

    wordings = {names[members[0]]: wording(members) for members in entities}
    return (
        lambda members: Record(wordings[names[members[0]]]),
        lambda members: Record(wording(members) + company(collection, members, names, wordings)),
    )
