"""Finding each document's mentions, describing them, and linking its entities."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits
from corefweave.components.links import reasoned_links
from corefweave.components.names.people import NameLink
from corefweave.components.state import State
from corefweave.components.within.head_ranker.cache import find_reading, keep_reading
from corefweave.components.within.head_ranker.chains import DocumentChains
from corefweave.components.within.head_ranker.mentions import DocumentWords, Found, find_mentions
from corefweave.components.within.head_ranker.network import HeadRanker
from corefweave.components.within.head_ranker.reading import Reading, read
from corefweave.components.within.head_ranker.relatives import relative_links
from corefweave.components.within.head_ranker.speakers import speaker_links
from corefweave.config import EFFORTS, Effort, HeadRankerSettings
from corefweave.documents import Document, Mention
from corefweave.encoders.hub import fingerprint
from corefweave.encoders.torch_backend import TorchEncoder
from corefweave.errors import CorefweaveError
from corefweave.nn.parallel import in_parallel
from corefweave.nn.weights import load_weights
from corefweave.storage.files import digest, file_digest
from corefweave.storage.fingerprints import code_digest

THRESHOLD = 0.4


class _Resolved(NamedTuple):
    mentions: Sequence[Found] = ()  # the entities first, as the links number them
    links: Sequence[NameLink] = ()
    includes: Sequence[tuple[int, int]] = ()
    sentence_vectors: bytes = b""


class EntityRanker(Component):
    with_events = False
    unit = "document"
    adds = ("mentions", "links", "includes", "sentence_vectors", *Traits._fields)
    efforts = EFFORTS

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        settings = files.read(f"settings.{effort}_ranker", HeadRankerSettings)
        self._ranker, self.fine_tuned = (
            load_ranker(files.folder, effort, settings),
            [settings.encoder],
        )
        weights = file_digest(files.folder / f"ranker-{effort}.safetensors")
        code = code_digest("components.within.head_ranker.cache")
        self._key = digest([code, weights, fingerprint(settings.encoder), TorchEncoder.precision()])

    def __call__(self, state: State, runtime: Runtime) -> State:
        collection, raw = state.collection, state.document_attributes["raw"]
        for mention in (
            m for m in collection.mentions if m.kind == "event" and not self.with_events
        ):
            raise CorefweaveError(
                f"Document {collection.documents[mention.document].id!r} has event mentions, and "
                "--scope document links entities only."
            )

        def resolve(number: int) -> _Resolved:
            text = DocumentWords(collection, number)
            if not text.words or not (raw[number] or text.given):
                return _Resolved()
            reading = self._reading(text, runtime)
            return _resolve(
                text, reading, raw[number], self.with_events, runtime.threshold or THRESHOLD
            )

        numbers = range(len(collection.documents))
        results = list(in_parallel(resolve, numbers, "Reading documents"))
        by_id = {d.id: result for d, result in zip(collection.documents, results, strict=True)}
        state = state.with_documents(
            _with_mentions(d, by_id[d.id].mentions, raw[n])
            for n, d in enumerate(collection.documents)
        )
        return _with_findings(state, by_id)

    def _reading(self, text: DocumentWords, runtime: Runtime) -> Reading:
        wanted = sorted({given.head for given in text.given})
        folders, key = (
            [folder / self._key for folder in runtime.vector_folders],
            digest([text.sentences, wanted]),
        )
        if not (reading := find_reading(folders, key)):
            keep_reading(folders[0], key, reading := read(self._ranker, text.sentences, wanted))
        return reading


class EntityAndEventRanker(EntityRanker):
    """It also finds the triggers of events, in the same pass, for a later component to link."""

    with_events = True


def load_ranker(folder: Path, effort: Effort, settings: HeadRankerSettings) -> HeadRanker:
    ranker = load_weights(HeadRanker(settings), folder / f"ranker-{effort}.safetensors")
    ranker.encoder.merge_adapters()
    return ranker


def _resolve(
    text: DocumentWords, reading: Reading, is_raw: bool, with_events: bool, threshold: float
) -> _Resolved:
    found = find_mentions(text, reading, is_raw, with_events)
    entities = [mention for mention in found if mention.kind == "entity"]
    by_rule = [*speaker_links(text, reading, entities), *relative_links(text, reading, entities)]
    chains = DocumentChains(entities, reading, text.language, threshold, by_rule)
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
    return _Resolved([*entities, *events], chains.links, includes, reading.sentences.tobytes())


def _with_mentions(document: Document, found: Sequence[Found], is_raw: bool) -> Document:
    given = document.mentions or ()
    known = {((mention.start, mention.end), mention.kind) for mention in given}
    new = sorted({(mention.span, mention.kind) for mention in found} - known)
    mentions = [Mention(start=start, end=end, kind=kind) for (start, end), kind in new]
    return document.model_copy(update={"mentions": (*given, *mentions)})


def _with_findings(state: State, results: dict[str, _Resolved]) -> State:
    numbers = {key: number for number, key in enumerate(state.collection.mention_keys())}
    traits: dict[int, Traits] = {}
    links, includes = [], []
    for name, result in results.items():
        numbered = [numbers[name, *found.span, found.kind] for found in result.mentions]
        traits |= zip(numbered, (found.traits for found in result.mentions), strict=True)
        links += [
            (numbered[first], numbered[second], *rest) for first, second, *rest in result.links
        ]
        includes += [(numbered[whole], numbered[part]) for whole, part in result.includes]
    rows = [traits[number] for number in range(len(numbers))]
    return state.add(
        reasoned_links(links),
        includes=includes,
        documents={
            "sentence_vectors": [results[d.id].sentence_vectors for d in state.collection.documents]
        },
        mentions={field: [row[n] for row in rows] for n, field in enumerate(Traits._fields)},
    )
