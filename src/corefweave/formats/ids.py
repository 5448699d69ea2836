"""Ids for the documents that come without one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from corefweave.documents import Document


class Arrival(NamedTuple):
    """A document as it was read. An id that is not the user's is only a proposal."""

    document: Document
    has_own_id: bool
    folder: str = ""  # the name of the input folder that it came from


def with_unique_ids(arrivals: Sequence[Arrival], taken: Iterable[str] = ()) -> list[Document]:
    """A made-up id that is in use gains its folder's name, or else a number."""
    used = {*taken, *(arrival.document.id for arrival in arrivals if arrival.has_own_id)}
    documents = []
    for document, has_own_id, folder in arrivals:
        if not has_own_id:
            used.add(name := next(n for n in _proposals(document.id, folder) if n not in used))
            document = renamed(document, name)
        documents.append(document)
    return documents


def renamed(document: Document, name: str) -> Document:
    return document if name == document.id else document.model_copy(update={"id": name})


def _proposals(name: str, folder: str) -> Iterator[str]:
    names = [name, f"{folder}/{name}"] if folder else [name]
    return chain(names, (f"{names[-1]}~{number}" for number in count(2)))
