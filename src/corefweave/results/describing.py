"""From the mentions of chains to their labels and records."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa

from corefweave.components.entities import plain_traits, traits_of
from corefweave.components.groups import grouped
from corefweave.components.state import State
from corefweave.nn.processes import in_processes
from corefweave.results.known_names import KnownName
from corefweave.results.labels import best_name, commonest_wording, with_company
from corefweave.results.namesakes import distinct_labels
from corefweave.results.records import Record, Recorder, Telling
from corefweave.results.store.schemas import CHAINS, table_of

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
    chains: pa.Table
    labels: dict[str, str]
    tellings: list[Telling]


def describe_chains(
    state: State,
    names: Sequence[str],
    mentions: Iterable[int],
    dates: Mapping[str, date],
    confidences: Mapping[str, float],
    settled: Settled,
) -> Descriptions:
    """The chains of these `mentions`, which come by date and include every entity's. `names` has
    each mention's chain."""
    members, types = (
        grouped(mentions, names.__getitem__),
        state.mention_attributes.get("chain_type"),
    )
    given = settled.labels
    records = (_described if types else _worded)(state, names, members, dates, given)
    labels = {name: given.get(name, record.label) for name, record in records.items()}
    named = _named_chains(state, names)

    def row(name: str) -> tuple:
        first, record, listed = members[name][0], records[name], settled.listed.get(name)
        kind = types[first] if types else None
        is_doubtful = kind == "occurrence" and confidences.get(name, 1) < LEAST_CONFIDENCE
        return (
            name,
            state.collection.mentions[first].kind,
            labels[name],
            round(confidences[name], 2) if name in confidences else None,
            kind,
            (listed and listed.id) or _wikidata_id(state, members[name]),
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

    tellings = [telling for record in records.values() for telling in record.tellings]
    return Descriptions(table_of(map(row, members), CHAINS), labels, tellings)


def _named_chains(state: State, names: Sequence[str]) -> set[str]:
    """The entities that have a name, which a date has not."""
    collection = state.collection
    if "chain_type" in state.mention_attributes:
        traits = traits_of(state)
    else:
        traits = [plain_traits(collection, number) for number in range(len(names))]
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
    members: Mapping[str, Sequence[int]],
    dates: Mapping[str, date],
    given: Mapping[str, str],
) -> dict[str, Record]:
    collection, traits, types = (
        state.collection,
        traits_of(state),
        state.mention_attributes["chain_type"],
    )
    entities = {
        n: numbers
        for n, numbers in members.items()
        if collection.mentions[numbers[0]].kind == "entity"
    }
    cited = state.mention_attributes.get("label")
    labels = {
        name: given.get(name) or best_name(collection, traits, numbers, cited)
        for name, numbers in entities.items()
    }
    recorder, events = Recorder(collection, traits, names, labels, dates), members.keys() - entities
    ordered = sorted(events, key=lambda name: members[name][0])  # so that sentences are read once
    parts = [
        ordered[start : start + EVENTS_PER_TASK]
        for start in range(0, len(ordered), EVENTS_PER_TASK)
    ]
    recorded = in_processes(
        lambda part: [recorder(members[name]) for name in part],
        parts,
        "Describing events",
        len(events),
    )
    records = dict(zip(ordered, (record for part in recorded for record in part), strict=True))
    labels |= distinct_labels(state, traits, entities, labels)
    for name, numbers in entities.items():
        records[name] = Record(
            labels[name] or f"unnamed {types[numbers[0]]}", is_vague=not labels[name]
        )
    wholes: dict[str, list[str]] = {}
    for whole, part in sorted(state.includes):
        wholes.setdefault(names[whole], []).append(records[names[part]].label)
    records |= {
        name: Record(" + ".join(of_parts)) for name, of_parts in wholes.items() if not labels[name]
    }
    return records


def _worded(
    state: State,
    names: Sequence[str],
    members: Mapping[str, Sequence[int]],
    dates: Mapping[str, date],
    given: Mapping[str, str],
) -> dict[str, Record]:
    """For a model that says nothing of its mentions but where they are."""
    collection = state.collection
    wordings = {
        name: given.get(name) or commonest_wording(collection, numbers)
        for name, numbers in members.items()
    }
    return {
        name: Record(
            with_company(collection, numbers, names, wordings)
            if collection.mentions[numbers[0]].kind == "event"
            else wordings[name]
        )
        for name, numbers in members.items()
    }
