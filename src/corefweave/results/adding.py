"""What becomes of a run's documents beside the stored ones: each is new, known or an update."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.ids import Arrival, renamed, with_unique_ids
from corefweave.results.matching import Stored, heirs
from corefweave.storage.files import digest
from corefweave.storage.progress import log
from corefweave.text.collection import UNREAD
from corefweave.text.lang import Language

BOUND_TO_TEXT = {"mentions", "sentences", "annotated", "includes", "conllu"}


class Intake(NamedTuple):
    documents: list[Document]  # all that are to be resolved
    arrived: list[str]  # the ids that the input has among them
    dropped: Sequence[str] = ()  # those of the stored documents that are not among them


def add_to(stored: Sequence[Document], arrivals: Sequence[Arrival]) -> Intake:
    """The stored documents, then the new ones. Under the user's own id, a new text is an update."""
    merged = {document.id: document for document in stored}
    own = {arrival.document.id for arrival in arrivals if arrival.has_own_id}
    index = Stored(document for document in stored if document.id not in own)
    known = {
        number: name
        for number, (document, has_own_id, _) in enumerate(arrivals)
        if not has_own_id and (name := index.find(document)) is not None
    }
    documents = _with_stored_ids(arrivals, known, merged)
    updated, new = [], [document for document in documents if document.id not in merged]
    for number, document in enumerate(documents):
        if earlier := merged.get(document.id):
            is_update = number not in known and document.text not in ("", earlier.text)
            if is_update:
                updated.append(document.id)
            document = _merged(earlier, document, is_update)
        merged[document.id] = document
    unchanged = len(documents) - len(new) - len(updated)
    if arrivals:
        log.info("New documents: %d. Already stored: %d.", len(new), unchanged)
    if updated:
        log.warning("Updated with a new text: %d, such as %r.", len(updated), updated[0])
    return Intake(list(merged.values()), [document.id for document in documents])


def without(stored: Sequence[Document], names: Iterable[str], adds: bool) -> list[Document]:
    """The stored documents but for those of these ids. `adds` is whether others are arriving."""
    unwanted = set(names)
    for name in sorted(unwanted - {document.id for document in stored}):
        raise CorefweaveError(f"The result has no document {name!r}, so nothing was removed.")
    kept = [document for document in stored if document.id not in unwanted]
    if unwanted and not (kept or adds):
        raise CorefweaveError("That would leave no document. Delete the result's folder instead.")
    return kept


def in_place_of(
    stored: Sequence[Document], arrivals: Sequence[Arrival], language: Language
) -> Intake:
    """The new documents alone. One without its own id keeps the id that it is stored under."""
    own = {arrival.document.id for arrival in arrivals if arrival.has_own_id}
    matched = heirs(stored, [arrival.document for arrival in arrivals], language)
    known = {n: name for n, name in matched.items() if not (arrivals[n].has_own_id or name in own)}
    documents = _with_stored_ids(arrivals, known, ())
    return Intake(documents, [d.id for d in documents], _ids_besides(stored, matched.values()))


def dropped(
    stored: Sequence[Document], documents: Sequence[Document], language: Language
) -> list[str]:
    """The ids of the stored documents that are not among these, either as they were or edited."""
    return _ids_besides(stored, heirs(stored, documents, language).values())


def version(document: Document) -> str:
    """A digest of the document's id, text and columns."""
    return digest(document.model_dump(mode="json", exclude={*BOUND_TO_TEXT, UNREAD}))


def _ids_besides(documents: Sequence[Document], names: Iterable[str]) -> list[str]:
    others = set(names)
    return [document.id for document in documents if document.id not in others]


def _with_stored_ids(
    arrivals: Sequence[Arrival], known: dict[int, str], taken: Iterable[str]
) -> list[Document]:
    named = [
        Arrival(renamed(arrival.document, known[number]), True) if number in known else arrival
        for number, arrival in enumerate(arrivals)
    ]
    return with_unique_ids(named, taken)


def _merged(earlier: Document, document: Document, is_update: bool) -> Document:
    """It keeps each column that the new document leaves out or empty. But for an update it keeps
    the text too, with the spacing that corrections count."""
    kept = earlier.model_dump(exclude=BOUND_TO_TEXT if is_update else None, exclude_unset=True)
    is_respaced = not is_update and document.text != earlier.text
    unwanted = {"text", *BOUND_TO_TEXT} if is_respaced else None
    given = document.model_dump(exclude=unwanted, exclude_unset=True)
    filled = {key: value for key, value in given.items() if value not in (None, "")}
    return Document.model_validate(given | kept | filled)
