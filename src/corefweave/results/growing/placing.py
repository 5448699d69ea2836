"""Where the documents and mentions of a run over new documents lie in the store that they join."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from corefweave.components.groups import commonest, grouped
from corefweave.components.state import State
from corefweave.documents import Document, mention_places, with_mentions_at
from corefweave.results.store.rows import rows_of, values_of
from corefweave.results.store.store import Store
from corefweave.results.tabulating import Entry
from corefweave.text.collection import MentionKey
from corefweave.text.duplicates import find_duplicates


class Placement:
    """In `state`, the context has only its stored mentions: another processor may find a few
    others. `rows` has each mention's row, and `new` the new documents' mentions, which get the rows
    past the store's. `rank` orders the documents by date, and `listing` has the mentions so."""

    def __init__(
        self, store: Store, state: State, new: Sequence[Document], dates: Mapping[str, date]
    ) -> None:
        self._store, self.dates = store, dates
        self._document_rows = {d.id: row for row, d in enumerate([*store.inputs, *new])}
        ids = [document.id for document in state.collection.documents]
        in_order = sorted(ids, key=lambda n: (dates.get(n, date.max), self._document_rows[n]))
        self.rank = {name: place for place, name in enumerate(in_order)}
        stored = self._stored_mentions(ids)
        self.state = _with_only(state, stored)
        self.entries = self._entries(new)

        collection = self.state.collection
        self.new = [n for entry in self.entries for n in collection.document_mentions[entry.number]]
        numbers = {document.id: n for n, document in enumerate(collection.documents)}
        runs = (collection.document_mentions[numbers[name]] for name in in_order)
        self.listing = np.array([number for run in runs for number in run], int)
        self.rows = np.array([stored.get(key, -1) for key in collection.mention_keys()], int)
        self.rows[self.new] = len(store.mentions) + np.arange(len(self.new))

    def _stored_mentions(self, ids: Sequence[str]) -> dict[MentionKey, int]:
        store = self._store
        rows = np.flatnonzero(np.isin(store.document_of, [self._document_rows[n] for n in ids]))
        spans = rows_of(store.mentions.take(rows), "document", "start", "end")
        kinds = values_of(store.chains["kind"].take(store.chain_of[rows]))
        return {
            (store.inputs[document].id, start, end, kind): row
            for row, (document, start, end), kind in zip(rows.tolist(), spans, kinds, strict=True)
        }

    def _entries(self, new: Sequence[Document]) -> list[Entry]:
        """No stored document becomes a duplicate, even of an older one that comes later."""
        store, documents, count = (
            self._store,
            self.state.collection.documents,
            len(self._store.inputs),
        )
        rows = [self._document_rows[document.id] for document in documents]
        in_order = sorted(
            range(len(rows)), key=lambda n: (rows[n] >= count, self.rank[documents[n].id])
        )
        originals, stories = find_duplicates(self.state.collection, in_order), self._stories(rows)

        def entry(number: int) -> Entry:
            document, original = new[rows[number] - count], rows[originals.get(number, number)]
            original = int(store.originals[original]) if original < count else original
            day = self.dates.get(document.id)
            return Entry(number, rows[number], document, day, stories[number], original)

        return [entry(number) for number in np.argsort(rows).tolist() if rows[number] >= count]

    def _stories(self, rows: Sequence[int]) -> list[int]:
        """Each of the run's stories is the stored one that has most of its documents, or is new."""
        stored, found = (
            values_of(self._store.documents["story"]),
            self.state.document_attributes["subtopic"],
        )
        unused, stories = iter(range(max(stored) + 1, len(self._document_rows))), dict[int, int]()
        for story, numbers in grouped(range(len(rows)), found.__getitem__).items():
            heir = commonest(
                stored[rows[number]] for number in numbers if rows[number] < len(stored)
            )
            stories[story] = next(unused) if heir is None else heir
        return [stories[story] for story in found]


def _with_only(state: State, stored: Mapping[MentionKey, int]) -> State:
    def trimmed(document: Document) -> Document:
        kept = [place for place in mention_places(document) if (document.id, *place) in stored]
        is_same = len(kept) == len(document.mentions or ())
        return document if is_same else with_mentions_at(document, kept)

    documents = state.collection.documents
    kept = [
        d if is_new else trimmed(d) for d, is_new in zip(documents, state.is_new(), strict=True)
    ]
    return state if kept == documents else state.with_documents(kept)
