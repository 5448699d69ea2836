"""Running a model over new documents, beside the few stored ones that bear on them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path

from corefweave.components.state import State
from corefweave.documents import Document
from corefweave.model.pipeline import Pipeline, phases
from corefweave.results.growing.context import (
    boilerplate_witnesses,
    name_exemplars,
    story_documents,
)
from corefweave.results.known_names import KnownName
from corefweave.results.listing import listed_mentions
from corefweave.results.store.store import Store
from corefweave.text.collection import UNREAD, Collection, Unread
from corefweave.text.screening import report_unread, screened


class Arrivals:
    """The new documents, as they are read. `context` has the rows of the stored ones."""

    def __init__(self, store: Store, new: Sequence[Document], dates: Mapping[str, date]) -> None:
        self._store = store
        self._new = Collection((_bare(d, dates.get(d.id)) for d in new), store.language)
        self._cut = self._new  # a collection that has cut most of the texts into words
        days = [dates.get(document.id) for document in self._new.documents]
        self.context = story_documents(store, self._new, days)

    def screen(self) -> None:
        store, ids = self._store, {document.id for document in self._new.documents}
        witnesses = self.context | boilerplate_witnesses(store, self._new)
        stored = (_bare(store.inputs[row], None) for row in sorted(witnesses))
        self._cut = Collection([*stored, *self._new.documents], store.language, self._new)
        new = (document for document in screened(self._cut) if document.id in ids)
        self._new = Collection(new, store.language, self._cut)

    def report(self) -> None:
        report_unread(self._new, {document.id for document in self._new.documents})

    def find_names(
        self, model: Pipeline, known: Sequence[KnownName], cache: Path, threshold: float | None
    ) -> None:
        """Read them alone, and add to the context some documents that have their names."""
        state = State.start(self._new.documents, model.language, self._cut)
        state = model.resolve(state, cache, threshold, phases(list(model.components)).documents)
        self.context |= name_exemplars(
            self._store, state, listed_mentions(state, known), self.context
        )

    def with_context(self) -> State:
        documents = [*self._stored(sorted(self.context)), *self._new.documents]
        state, new = State.start(documents, self._store.language, self._cut), self._new.documents
        ids = {document.id for document in new}
        return state.add(documents={"is_new": [d.id in ids for d in state.collection.documents]})

    def _stored(self, rows: Iterable[int]) -> list[Document]:
        store = self._store
        return [_bare(store.inputs[row], store.dates[row], store.unread[row]) for row in rows]


def _bare(document: Document, day: date | None, unread: Sequence[Unread] = ()) -> Document:
    """With its date as the whole collection reads it: a few documents may leave 01/02 open."""
    columns = {key: getattr(document, key) for key in ("id", "text", "mentions", "sentences")}
    return Document.model_validate(columns | {"date": day and day.isoformat(), UNREAD: unread})
