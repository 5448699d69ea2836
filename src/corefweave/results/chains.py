"""Chains with readable labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice

import numpy as np

from corefweave.documents import Kind
from corefweave.results.store.rows import rows_at
from corefweave.results.store.schemas import PARTIES
from corefweave.results.store.store import Store


@dataclass(frozen=True, slots=True)
class ChainMention:
    """`text` is `start:end` of the text of the document with the id `document`."""

    document: str
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Chain:
    """Mentions of one event or entity.

    The two dates are those of its documents, and `when` is the event's own, as far as a text gives
    it: "2024-02-01", "2024-02" or "2024". With `is_when_inferred`, it is the date of the first
    article that reports it. `participants`, `agents`, `patients` and `place` are ids of entity
    chains, and `evidence` is the sentence that an event's label is from.
    `independent_documents` counts near-duplicates once. `is_minor` marks what a reader seldom
    wants: reporting verbs, background, doubtful events, and pronouns that refer to
    nothing named. `external_id` is the `id` of its row in the user's table of names, or else a
    country's Wikidata id.
    """

    id: str
    kind: Kind
    label: str
    mentions: tuple[ChainMention, ...]
    documents: tuple[str, ...]
    confidence: float | None
    first_date: date | None
    last_date: date | None
    type: str | None = None
    participants: tuple[str, ...] = ()
    place: str | None = None
    when: str | None = None
    independent_documents: int = 1
    is_minor: bool = False
    external_id: str | None = None
    agents: tuple[str, ...] = ()
    patients: tuple[str, ...] = ()
    evidence: str | None = None
    is_when_inferred: bool = False


def make_chains(store: Store) -> Iterator[Chain]:
    places = rows_at(store.mentions, store.by_chain, "document", "start", "end")
    counts = zip(store.sizes.tolist(), store.independent_documents.tolist(), strict=True)
    inputs, dates = store.inputs, store.dates
    records = store.records(np.arange(len(store.chains)))
    for record, (size, independent) in zip(records, counts, strict=True):
        own = list(islice(places, size))
        documents = dict.fromkeys([row for row, _, _ in own])
        days = [day for row in documents if (day := dates[row])]
        record |= {key: tuple(record[key]) for key in PARTIES}
        mentions = [ChainMention(inputs[n].id, a, b, inputs[n].text[a:b]) for n, a, b in own]
        yield Chain(
            mentions=tuple(mentions),
            documents=tuple([inputs[row].id for row in documents]),
            first_date=min(days, default=None),
            last_date=max(days, default=None),
            independent_documents=independent,
            **record,
        )
