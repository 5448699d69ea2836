"""Chains with readable labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from corefweave.components.entities import plain_traits, traits_of
from corefweave.components.state import State
from corefweave.documents import Kind
from corefweave.nn.processes import in_processes
from corefweave.results.confidence import chain_confidences
from corefweave.results.labels import best_name, commonest_wording, with_company
from corefweave.results.namesakes import distinct_labels
from corefweave.results.records import Record, Recorder
from corefweave.text.collection import Collection, MentionSpan

EVENTS_PER_TASK = 2000
LEAST_CONFIDENCE = 0.5  # below it, most pairs of an event's mentions are likely to be wrong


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


def make_chains(
    state: State,
    names: Sequence[str],
    order: Sequence[int],
    dates: Mapping[str, date],
    originals: Mapping[str, str],
    labels: Mapping[str, str],
    listed: Mapping[str, str | None],
) -> list[Chain]:
    """Those that most independent documents have come first, and minor ones after the rest.

    `order` is that of the mentions in a listing, and `originals` has each near-duplicate's.
    `labels` are the user's, by chain. `listed` has the id of each chain in their table of names.
    """
    collection = state.collection
    members: dict[str, list[int]] = {}
    for mention in order:
        members.setdefault(names[mention], []).append(mention)
    types = state.mention_attributes.get("chain_type")
    records = (_described if types else _worded)(state, names, members, dates, labels)
    confidences = chain_confidences(state, names)

    chains = []
    for name, numbers in members.items():
        mentions = tuple([_mention(collection, collection.mentions[number]) for number in numbers])
        documents = tuple(dict.fromkeys(mention.document for mention in mentions))
        days = [dates[document] for document in documents if document in dates]
        record, kind = records[name], types[numbers[0]] if types else None
        is_doubtful = kind == "occurrence" and confidences.get(name, 1) < LEAST_CONFIDENCE
        chains.append(
            Chain(
                name,
                collection.mentions[numbers[0]].kind,
                labels.get(name, record.label),
                mentions,
                documents,
                round(confidences[name], 2) if name in confidences else None,
                min(days, default=None),
                max(days, default=None),
                kind,
                record.participants,
                record.place,
                record.when,
                len({originals.get(document, document) for document in documents}),
                record.is_vague or kind in ("reporting", "other") or is_doubtful,
                listed.get(name) or _wikidata_id(state, numbers),
                record.agents,
                record.patients,
                record.evidence,
                record.is_when_inferred,
            )
        )

    def rank(chain: Chain) -> tuple:
        size = sum(mention.document not in originals for mention in chain.mentions)
        return (
            len(chain.mentions) == 1 and chain.id not in listed,
            chain.is_minor,
            -chain.independent_documents,
            -size,
            chain.id,
        )

    return sorted(chains, key=rank)


def named_chains(state: State, names: Sequence[str]) -> set[str]:
    """The entities that have a name, which a date has not. `names` has each mention's chain."""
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


def _mention(collection: Collection, mention: MentionSpan) -> ChainMention:
    document = collection.documents[mention.document]
    return ChainMention(document.id, *mention.span, document.text[slice(*mention.span)])
