"""From the mentions of chains to their labels and records."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache, partial
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corefweave.components.entities import plain_traits, traits_of
from corefweave.components.groups import grouped, members_of
from corefweave.components.state import State
from corefweave.nn.processes import in_processes
from corefweave.results.known_names import KnownName
from corefweave.results.labels import best_name, commonest_wording, company
from corefweave.results.namesakes import distinct_labels
from corefweave.results.records import Record, Recorder
from corefweave.results.store.schemas import CHAINS, ROLES, piece_of
from corefweave.storage.columns import Column
from corefweave.storage.paging import paged_array, paged_columns, paged_pieces

CHAINS_PER_TASK = 4000
WORDINGS_KEPT = 1 << 16
LEAST_CONFIDENCE = 0.5  # below it, most pairs of an event's mentions are likely to be wrong


class Chains(NamedTuple):
    """They go by their numbers."""

    chain_of: np.ndarray  # for each mention
    ids: pa.ChunkedArray
    confidences: np.ndarray

    def with_any(self, flags: Iterable[object]) -> np.ndarray:
        """A mask of those that have a flagged mention."""
        found = np.zeros(len(self.ids), bool)
        found[self.chain_of[np.fromiter(map(bool, flags), bool)]] = True
        return found


class Settled(NamedTuple):
    """What is known of some chains beforehand. `corrected` has the `label` and the `type` that
    corrections gave each chain that they name, or None for either."""

    listed: Mapping[int, KnownName]  # in the user's table of names
    corrected: Mapping[int, Mapping[str, str | None]]
    stored_labels: Mapping[int, str] = {}

    @property
    def labels(self) -> dict[int, str]:
        listed = {chain: row.name for chain, row in self.listed.items()}
        return listed | self._corrected("label") | dict(self.stored_labels)

    @property
    def types(self) -> dict[int, str]:
        listed = {chain: row.type for chain, row in self.listed.items() if row.type}
        return listed | self._corrected("type")

    def _corrected(self, field: str) -> dict[int, str]:
        return {chain: value for chain, said in self.corrected.items() if (value := said[field])}


class Descriptions(NamedTuple):
    """Mentions have their numbers in the collection."""

    numbers: np.ndarray  # of the chains that were described, rising
    chains: pa.Table  # a row for each of those
    roles: pa.Table
    days: Sequence[str | None]  # for each mention of an event whose own sentence gives one


Members = Sequence[list[int]]  # the mentions of each chain
Describe = Callable[[int], Record]


def describe_chains(
    state: State,
    chains: Chains,
    mentions: np.ndarray,
    dates: Mapping[str, date],
    settled: Settled,
) -> Descriptions:
    """The chains of these `mentions`, which come by date and include every entity's."""
    collection, types = state.collection, state.mention_attributes.get("chain_type")
    members = members_of(mentions, chains.chain_of[mentions], len(chains.ids))
    numbers = paged_array(np.flatnonzero(np.bincount(chains.chain_of[mentions])))
    is_event = chains.with_any(mention.kind == "event" for mention in collection.mentions)
    is_named = ~is_event & chains.with_any(_are_names(state))
    given, confidences = settled.labels, chains.confidences.data
    describe_entity, describe_event = (
        _described(state, chains, members, is_event, dates, given)
        if types
        else _worded(state, chains, members, given)
    )

    def row(chain: int, name: str, record: Record) -> tuple:
        kind, listed = types[members[chain][0]] if types else None, settled.listed.get(chain)
        is_doubtful = kind == "occurrence" and confidences[chain] < LEAST_CONFIDENCE
        return (
            name,
            "event" if is_event[chain] else "entity",
            given.get(chain, record.label),
            None if math.isnan(confidences[chain]) else round(confidences[chain], 2),
            kind,
            (listed and listed.id) or _wikidata_id(state, members[chain]),
            record.when,
            record.place,
            record.evidence,
            record.participants,
            record.agents,
            record.patients,
            record.is_when_inferred,
            record.is_vague or kind in ("reporting", "other") or is_doubtful,
            bool(is_named[chain]),
            settled.corrected.get(chain),
            listed and listed.name,
        )

    def describe(first: int) -> tuple[pa.Table, pa.Table, dict[int, str]]:
        some = numbers[first : first + CHAINS_PER_TASK].tolist()
        records = [(describe_event if is_event[n] else describe_entity)(n) for n in some]
        rows = map(row, some, chains.ids.take(some).to_pylist(), records)
        tellings = [telling for record in records for telling in record.tellings]
        roles = ((telling.mention, *role) for telling in tellings for role in telling.roles)
        days = {telling.mention: telling.day for telling in tellings if telling.day}
        return piece_of(rows, CHAINS), piece_of(roles, ROLES), days

    roles, days = [piece_of((), ROLES)], Column[str | None](repeat(None, len(chains.chain_of)))

    def pieces() -> Iterator[pa.Table]:
        firsts = range(0, len(numbers), CHAINS_PER_TASK)
        for piece, its_roles, its_days in in_processes(
            describe, firsts, "Describing chains", len(numbers)
        ):
            roles.append(its_roles)
            days.put(np.fromiter(its_days, int), its_days.values())
            yield piece

    table = paged_pieces(pieces(), pa.schema(CHAINS))
    every = pa.concat_tables(roles)
    return Descriptions(numbers, table, paged_columns(every.columns, every.schema), days)


def _are_names(state: State) -> Iterator[bool]:
    """For each mention. A date is none."""
    columns, count = state.mention_attributes, len(state.collection.mentions)
    if "chain_type" in columns:
        found = zip(columns["name"], columns["type"], strict=True)
        return (bool(name) and kind != "time" for name, kind in found)
    return (bool(t.name) for t in map(partial(plain_traits, state.collection), range(count)))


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
    chains: Chains,
    members: Members,
    is_event: np.ndarray,
    dates: Mapping[str, date],
    given: Mapping[int, str],
) -> tuple[Describe, Describe]:
    """For entities, and for events."""
    collection, traits, columns = state.collection, traits_of(state), state.mention_attributes
    chain_of, has_name = chains.chain_of.data, chains.with_any(columns["name"])
    has_label = has_name | chains.with_any(form != "pronoun" for form in columns["form"])
    has_label[list(given)] = True

    def plain_label(chain: int) -> str:
        cited = columns.get("label")
        return given.get(chain) or best_name(collection, traits, members[chain], cited)

    names = {chain: plain_label(chain) for chain in np.flatnonzero(has_name & ~is_event).tolist()}
    names |= distinct_labels(state, traits, chain_of, members, names)
    recorder = Recorder(collection, traits, chain_of, has_name.data, has_label.data, dates)
    parts = grouped(sorted(state.includes), lambda pair: chain_of[pair[0]])

    def label(mention: int) -> str:
        chain, kind = chain_of[mention], columns["chain_type"][mention]
        return names.get(chain) or plain_label(chain) or f"unnamed {kind}"

    def describe_entity(chain: int) -> Record:
        if not has_label[chain] and chain in parts:
            return Record(" + ".join(label(part) for _, part in parts[chain]))
        return Record(label(members[chain][0]), is_vague=not has_label[chain])

    return describe_entity, lambda chain: recorder(members[chain])


def _worded(
    state: State, chains: Chains, members: Members, given: Mapping[int, str]
) -> tuple[Describe, Describe]:
    """For a model that says nothing of its mentions but where they are."""
    collection, chain_of = state.collection, chains.chain_of.data

    @lru_cache(WORDINGS_KEPT)
    def wording(chain: int) -> str:
        return given.get(chain) or commonest_wording(collection, members[chain])

    def describe_event(chain: int) -> Record:
        beside = company(collection, members[chain], lambda mention: wording(chain_of[mention]))
        return Record(wording(chain) + beside)

    return lambda chain: Record(wording(chain)), describe_event
