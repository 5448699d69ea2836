"""How the documents of a run meet those that are stored: which are new, known, updated or lost."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from corefweave.documents import Document
from corefweave.formats.ids import Arrival, renamed, with_unique_ids
from corefweave.storage.files import digest
from corefweave.storage.progress import log
from corefweave.text.collection import UNREAD
from corefweave.text.dates import given_date
from corefweave.text.edits import find_edits
from corefweave.text.lang import Language
from corefweave.text.words import composed

BOUND_TO_TEXT = {"mentions", "sentences", "annotated", "includes", "conllu"}
_WORD = re.compile(r"[^\W\d_]{2}")


class Intake(NamedTuple):
    documents: list[Document]  # all that are to be resolved
    arrived: list[str]  # the ids that the input has among them
    dropped: Sequence[str] = ()  # those of the stored documents that are not among them


def add_to(stored: Sequence[Document], arrivals: Sequence[Arrival]) -> Intake:
    """The stored documents, then the new ones. Under the user's own id, a new text is an update."""
    merged = {document.id: document for document in stored}
    own = {arrival.document.id for arrival in arrivals if arrival.has_own_id}
    unnamed = {n: arrival.document for n, arrival in enumerate(arrivals) if not arrival.has_own_id}
    known = _same_texts([d for d in stored if d.id not in own], unnamed, by_columns=True)
    documents = _with_stored_ids(arrivals, known, merged)
    updated, new = [], [document for document in documents if document.id not in merged]
    for number, document in enumerate(documents):
        if earlier := merged.get(document.id):
            is_update = number not in known and document.text not in ("", earlier.text)
            updated += [document.id] * is_update
            document = _merged(earlier, document, is_update)
        merged[document.id] = document
    unchanged = len(documents) - len(new) - len(updated)
    if arrivals:
        log.info("New documents: %d. Already stored: %d.", len(new), unchanged)
    if updated:
        log.warning("Updated with a new text: %d, such as %r.", len(updated), updated[0])
    return Intake(list(merged.values()), [document.id for document in documents])


def in_place_of(
    stored: Sequence[Document], arrivals: Sequence[Arrival], language: Language
) -> Intake:
    """The new documents alone. One without its own id keeps the id that it is stored under."""
    own = {arrival.document.id for arrival in arrivals if arrival.has_own_id}
    heirs = _heirs(stored, [arrival.document for arrival in arrivals], language)
    known = {n: name for n, name in heirs.items() if not (arrivals[n].has_own_id or name in own)}
    documents = _with_stored_ids(arrivals, known, ())
    return Intake(documents, [d.id for d in documents], _ids_besides(stored, heirs.values()))


def dropped(
    stored: Sequence[Document], documents: Sequence[Document], language: Language
) -> list[str]:
    """The ids of the stored documents that are not among these, either as they were or edited."""
    return _ids_besides(stored, _heirs(stored, documents, language).values())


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


def _heirs(
    stored: Sequence[Document], documents: Sequence[Document], language: Language
) -> dict[int, str]:
    """By a document's number, the id of the stored one that it stands for. None stands for two."""
    heirs, waiting = dict[int, str](), dict(enumerate(documents))
    for by_columns in (True, False):
        heirs |= _same_texts(stored, waiting, by_columns=by_columns)
        matched = set(heirs.values())
        stored = [document for document in stored if document.id not in matched]
        waiting = {number: document for number, document in waiting.items() if number not in heirs}
    edits = find_edits([d.text for d in stored], [d.text for d in waiting.values()], language)
    numbers = list(waiting)
    return heirs | {numbers[new]: stored[old].id for new, old in edits.items()}


def _same_texts(
    stored: Iterable[Document], documents: dict[int, Document], *, by_columns: bool
) -> dict[int, str]:
    """Those that also have the same id choose first."""
    waiting: dict[str, dict[str, Document]] = defaultdict(dict)
    for document in stored:
        waiting[_text_key(document)][document.id] = document
    found, keys = {}, {number: _text_key(document) for number, document in documents.items()}
    for by_id in (True, False):
        for number in [number for number in documents if number not in found]:
            document, twins = documents[number], waiting[keys[number]]
            for name in twins.keys() & {document.id} if by_id else twins:
                if not (by_columns and _columns_differ(twins[name], document)):
                    found[number] = twins.pop(name).id
                    break
    return found


def _text_key(document: Document) -> str:
    """Line ends and hyphens differ with the program that saved or read a file."""
    return digest("".join(composed(document.text).replace("-", "").split()))


def _columns_differ(one: Document, other: Document) -> bool:
    """One text in two papers is two documents. Row numbers and counts differ between exports."""

    def telling(document: Document) -> dict[str, Any]:
        columns = (document.model_extra or {}).items()
        worded = {k: v for k, v in columns if isinstance(v, str) and _WORD.search(v)}
        return worded | ({"date": day} if (day := given_date(document)) else {})

    mine, theirs = telling(one), telling(other)
    return any(mine[key] != theirs[key] for key in mine.keys() & theirs.keys())
