"""The groups of documents that tell one story, and what each is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from corefweave.components.groups import grouped
from corefweave.documents import Document
from corefweave.formats.xlsx import Table
from corefweave.results.labels import shortened
from corefweave.results.store.rows import rows_at, values_of
from corefweave.results.store.store import Store
from corefweave.results.tables import title_of
from corefweave.storage.files import digest
from corefweave.text.collection import Collection

MOST_LEADING = 5
LONGEST_TITLE = 140
STORY_LOTS = 16  # which are counted in turn, to save memory
COLUMNS = (
    "story title documents independent_documents first_date last_date events entities "
    "document_ids duplicate_ids event_ids entity_ids"
).split()


@dataclass(frozen=True, slots=True)
class Story:
    """`duplicates` are those of the `documents` that mostly repeat another. `events` and
    `entities` are the ids of its leading chains. The dates are those of its documents."""

    id: str
    title: str
    documents: tuple[str, ...]
    duplicates: tuple[str, ...]
    first_date: date | None
    last_date: date | None
    events: tuple[str, ...]
    entities: tuple[str, ...]


def headline(document: Document, collection: Collection, number: int) -> str:
    """The title that a document, which has that number in the collection, would give its story."""
    first = collection.document_sentences[number][:1]
    title = title_of(document) or "".join(map(collection.sentence_text, first)) or document.text
    return shortened(title, LONGEST_TITLE)


def make_stories(store: Store) -> list[Story]:
    """Those with most independent documents come first."""
    if store.documents["story"].null_count:
        return []
    cast, headlines = _Cast(store), values_of(store.documents["headline"])
    story_of, originals = values_of(store.documents["story"]), store.originals.tolist()
    stories = []
    for story, rows in grouped(store.by_date, story_of.__getitem__).items():
        first, days = store.inputs[rows[0]], [day for row in rows if (day := store.dates[row])]
        stories.append(
            Story(
                f"S-{digest([first.id, first.text])[:10]}",
                headlines[max(rows, key=cast.shared.__getitem__)],
                tuple(store.inputs[row].id for row in rows),
                tuple(store.inputs[row].id for row in rows if originals[row] != row),
                min(days, default=None),
                max(days, default=None),
                tuple(cast.leading.get((story, "event"), ())),
                tuple(cast.leading.get((story, "entity"), ())),
            )
        )
    return sorted(
        stories, key=lambda story: (len(story.duplicates) - len(story.documents), story.id)
    )


class _Cast:
    """`leading` has each story's leading chains of each kind, and `shared` says how much of its
    story's chains each document has. Near-duplicates count for neither."""

    def __init__(self, store: Store) -> None:
        self._store, self._story_of = store, store.documents["story"].to_numpy()
        self._is_event = store.chains_with("kind", "event")
        self._is_time = store.chains_with("type", "time")
        self._is_minor = store.chains["is_minor"].to_numpy()
        self.shared = np.zeros(len(store.inputs))
        self.leading: dict[tuple[int, str], list[str]] = {}
        lots = (self._story_of % STORY_LOTS).astype(np.uint8)[store.appearances.document]
        for lot in range(STORY_LOTS):
            self._add(*(column[lots == lot] for column in store.appearances))

    def _add(self, chains: np.ndarray, documents: np.ndarray, mentions: np.ndarray) -> None:
        """All the appearances in some stories."""
        store = self._store
        is_own, width = store.originals[documents] == documents, len(store.inputs)
        keys = chains.astype(np.int64) * width + self._story_of[documents]
        keys, places = np.unique(keys, return_inverse=True)  # of a chain in a story
        witnesses, counts = np.bincount(places, is_own), np.bincount(places, mentions * is_own)
        self.shared += np.bincount(documents, witnesses[places] - 1, width)

        chains, stories = np.divmod(keys, width)
        groups = 2 * stories + self._is_event[chains]
        order = np.lexsort((chains, -counts, -witnesses, self._is_minor[chains], groups))
        order = order[((witnesses > 0) & ~self._is_time[chains])[order]]
        order = order[
            np.arange(len(order)) - groups[order].searchsorted(groups[order]) < MOST_LEADING
        ]
        named = rows_at(store.chains, chains[order], "id", "kind")
        for story, (name, kind) in zip(stories[order].tolist(), named, strict=True):
            self.leading.setdefault((story, kind), []).append(name)


def story_table(store: Store, stories: Sequence[Story]) -> Table:
    labels = store.labels(name for story in stories for name in (*story.events, *story.entities))
    rows = (
        (
            story.id,
            story.title,
            len(story.documents),
            len(story.documents) - len(story.duplicates),
            story.first_date,
            story.last_date,
            *(
                " | ".join(map(labels.__getitem__, leading))
                for leading in (story.events, story.entities)
            ),
            *(
                " | ".join(ids)
                for ids in (story.documents, story.duplicates, story.events, story.entities)
            ),
        )
        for story in stories
    )
    return COLUMNS, rows


def story_document_table(store: Store, stories: Sequence[Story]) -> Table:
    originals = dict(_duplicates(store))
    rows = ((s.id, s.title, name, originals.get(name)) for s in stories for name in s.documents)
    return "story title document duplicate_of".split(), rows


def _duplicates(store: Store) -> Iterator[tuple[str, str]]:
    for row, original in enumerate(store.originals.tolist()):
        if original != row:
            yield store.inputs[row].id, store.inputs[original].id
