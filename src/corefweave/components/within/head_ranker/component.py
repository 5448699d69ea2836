"""Finding each document's mentions, describing them, and linking its entities."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, SupportsBytes

import numpy as np

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits
from corefweave.components.links import ReasonedLink, reasoned_links, renumbered
from corefweave.components.state import State
from corefweave.components.within.head_ranker.cache import find_reading, keep_reading
from corefweave.components.within.head_ranker.chains import DocumentChains
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.components.within.head_ranker.mentions import Found, find_mentions
from corefweave.components.within.head_ranker.opening import open_reader
from corefweave.components.within.head_ranker.reading import Reading, read
from corefweave.components.within.head_ranker.relatives import relative_links
from corefweave.components.within.head_ranker.speakers import speaker_links
from corefweave.components.within.head_ranker.stated_aliases import stated_links
from corefweave.config import EFFORTS, Effort
from corefweave.documents import Kind, Span, with_more_mentions
from corefweave.errors import CorefweaveError
from corefweave.storage.columns import Column, Rows, integers
from corefweave.storage.files import digest
from corefweave.storage.fingerprints import source_digest
from corefweave.storage.memo import remembered
from corefweave.storage.spill import Spill

READING_CODE = "components/within/head_ranker", "components/vectors.py", "encoders", "nn", "text"


class _Resolved(NamedTuple):
    mentions: Sequence[Found] = ()  # the entities first, as the links number them
    links: Sequence[ReasonedLink] = ()
    includes: Sequence[tuple[int, int]] = ()
    vectors: SupportsBytes = b""  # two for each mention, in the order of their spans
    sentence_vectors: SupportsBytes = b""
    reading: str = ""  # a digest of all that the rest depends on, given the model


class EntityRanker(Component):
    with_events = False
    unit = "document"
    adds = (
        *("mentions", "links", "includes", "reading", "vectors", "sentence_vectors"),
        *Traits._fields,
    )
    efforts = EFFORTS
    words_per_second = 500

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self._reader, self.fine_tuned = open_reader(files, effort)
        self._key = digest([source_digest(*READING_CODE), self._reader.key])

    def __call__(self, state: State, runtime: Runtime) -> State:
        collection, raw = state.collection, state.document_attributes["raw"]
        for mention in (
            m for m in collection.mentions if m.kind == "event" and not self.with_events
        ):
            raise CorefweaveError(
                f"Document {collection.documents[mention.document].id!r} has event mentions, and "
                "--scope document links entities only."
            )

        spill = Spill(next(iter(runtime.vector_folders), None))

        def resolve(number: int) -> _Resolved:
            text = DocumentWords(collection, number)
            if not text.words or not (raw[number] or text.given):
                return _Resolved()
            key = digest([text.sentences, sorted({given.head for given in text.given})])
            reading = self._reading(text, key, runtime)
            options = raw[number], self.with_events, runtime.threshold
            given = [(mention.span, mention.kind) for mention in text.given]
            key = digest([key, collection.documents[number].text, given, options])
            rows, links, includes = remembered(
                runtime.memo, key, lambda: _conclude(text, reading, *options)
            )
            found = [_found(*row) for row in rows]
            vectors = reading.vectors[[mention.row for mention in sorted(found)]]
            kept = spill.keep(vectors.tobytes()), spill.keep(reading.sentences.tobytes())
            return _Resolved(found, links, includes, *kept, key)

        numbers = range(len(collection.documents))
        return _with_findings(state, self._reader.map(resolve, numbers, "Reading documents"))

    def _reading(self, text: DocumentWords, key: str, runtime: Runtime) -> Reading:
        wanted = [given.head for given in text.given]
        folders = [folder / self._key for folder in runtime.vector_folders]
        if not (reading := find_reading(folders, key)):
            reading = read(self._reader, text.sentences, wanted)
            for folder in folders[:1]:
                keep_reading(folder, key, reading)
        return reading


class EntityAndEventRanker(EntityRanker):
    """It also finds the triggers of events, in the same pass, for a later component to link."""

    with_events = True


def _conclude(
    text: DocumentWords, reading: Reading, is_raw: bool, with_events: bool, threshold: float | None
) -> tuple[list, list, list]:
    """The mentions, the links, and the wholes with their parts."""
    found = find_mentions(text, reading, is_raw, with_events)
    entities = [mention for mention in found if mention.kind == "entity"]
    by_rule = [
        *stated_links(text, entities),
        *speaker_links(text, reading, entities),
        *relative_links(text, reading, entities),
    ]
    chains = DocumentChains(text, entities, reading, threshold, by_rule)
    includes = list(chains.includes())
    linked = {end for link in (*chains.links, *includes) for end in link[:2]}
    given = {mention.span for mention in text.given}
    for number, entity in enumerate(entities):
        # "gas" in "gas leak" is no phrase, and "A and B" says no more than its parts. An "it"
        # that nothing links to is mostly empty, as in "it is raining".
        is_it = entity.traits.form == "pronoun" and entity.traits.gender == "neuter"
        is_part = entity.traits.role == "modifier" and entity.traits.form == "noun"
        if (
            (is_part or is_it or entity.traits.form == "coordination")
            and number not in linked
            and entity.span not in given
        ):
            entities[number] = entity._replace(traits=entity.traits._replace(hidden=True))
    events = [mention for mention in found if mention.kind == "event"]
    return [*entities, *events], chains.links, includes


def _found(span: Span, kind: Kind, row: int, sentence: int, rest: list) -> Found:
    """From what JSON made of it."""
    traits = Traits._make([tuple(value) if type(value) is list else value for value in rest])
    return Found((span[0], span[1]), kind, row, sentence, traits)


def _with_findings(state: State, results: Iterable[_Resolved]) -> State:
    """Each document's go into columns as they come. They are renumbered at the end, since its
    mentions may change a document's place among its copies."""
    columns = {name: Column[Any]() for name in Traits._fields}
    traits = Rows(Traits, *columns.values())
    links = Rows(ReasonedLink, *integers(2), Column[float](), Column[str]())
    documents, includes, kept = [], [], {}
    for document, result in zip(state.collection.documents, results, strict=True):
        by_span = sorted(result.mentions)
        numbers = {found[:2]: n for n, found in enumerate(by_span, len(traits))}
        numbered = [numbers[found[:2]] for found in result.mentions]
        traits.extend(found.traits for found in by_span)
        links.extend((numbered[a], numbered[b], *rest) for a, b, *rest in result.links)
        includes += [(numbered[whole], numbered[part]) for whole, part in result.includes]
        documents.append(with_more_mentions(document, ((*span, kind) for span, kind in numbers)))
        kept[document.id] = result._replace(mentions=(), links=(), includes=())

    state = state.with_documents(documents)
    ids = [document.id for document in state.collection.documents]
    runs = dict(zip(ids, state.collection.document_mentions, strict=True))
    places = np.fromiter((number for name in kept for number in runs[name]), int)
    for column in columns.values():
        column.put(places, column)
    return state.add(
        renumbered(reasoned_links(links), places),
        includes=[(int(places[whole]), int(places[part])) for whole, part in includes],
        documents={
            key: [getattr(kept[name], key) for name in ids]
            for key in ("vectors", "sentence_vectors", "reading")
        },
        mentions=columns,
    )
