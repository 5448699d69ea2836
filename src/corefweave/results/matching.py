"""Which stored document a new one stands for: the same one again, or an edit of it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import date
from itertools import chain, islice
from typing import NamedTuple

from corefweave.documents import Document
from corefweave.storage.files import digest
from corefweave.text.date_readings import readings
from corefweave.text.dates import given_date
from corefweave.text.edits import find_edits
from corefweave.text.lang import Language
from corefweave.text.words import composed

MOST_COMPARED = 50  # documents with one text and other columns; a paywall's notice has thousands
LONGEST_TIME = 40  # characters

_WORD = re.compile(r"[^\W\d_]{2}")
_TIME = re.compile(r"\d:\d\d|(?<![\w/])(19|20)\d\d(?![\w/])")
_ROW_AND_SUFFIX = re.compile(r"(^\d+|:\d+)?(~\d+)?$")


class _Source(NamedTuple):
    """The columns that tell two printings of a text apart. Row numbers, counts and the times of
    downloads are none, since they differ from one export to the next."""

    days: frozenset[date]  # that its date may mean
    columns: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, document: Document) -> "_Source":
        columns = (
            (name, value)
            for name, value in (document.model_extra or {}).items()
            if isinstance(value, str) and _WORD.search(value)
            if len(value) > LONGEST_TIME or not _TIME.search(value)
        )
        return cls(frozenset(readings(given_date(document) or "").values()), frozenset(columns))

    def is_of_another_day(self, other: "_Source") -> bool:
        return bool(self.days and other.days) and self.days.isdisjoint(other.days)

    def fits(self, other: "_Source") -> bool:
        mine = dict(self.columns)
        agree = all(mine.get(name, value) == value for name, value in other.columns)
        return agree and not self.is_of_another_day(other)


class Stored:
    """Documents, to be found by their text and source."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._sources: dict[Hashable, dict[str, _Source]] = defaultdict(dict)
        for document in documents:
            text, source = _text_key(document), _Source.of(document)
            self._sources[text][document.id] = self._sources[text, source][document.id] = source

    def find(self, document: Document, *, by_id: bool = False, take: bool = False) -> str | None:
        """The id of its twin: the one with its own id if there is one, and `by_id` no other. One
        that is taken is not found again."""
        text, source = _text_key(document), _Source.of(document)
        twins = self._sources[text]
        others = () if by_id else chain(self._sources[text, source], islice(twins, MOST_COMPARED))
        names = chain(twins.keys() & {document.id}, others)
        name = next((name for name in names if twins[name].fits(source)), None)
        if take and name is not None:
            del self._sources[text, twins.pop(name)][name]
        return name


def heirs(
    stored: Sequence[Document], documents: Sequence[Document], language: Language
) -> dict[int, str]:
    """By a document's number, the id of the stored one that it stands for. None stands for two."""
    if not stored:
        return {}
    index, found = Stored(stored), dict[int, str]()
    for by_id in (True, False):
        for number in [number for number in range(len(documents)) if number not in found]:
            if (name := index.find(documents[number], by_id=by_id, take=True)) is not None:
                found[number] = name
    matched = set(found.values())
    left = {(d.id, _text_key(d)): d for d in stored if d.id not in matched}
    for number, document in enumerate(documents):  # with a mended column, such as its date
        if number not in found and (key := (document.id, _text_key(document))) in left:
            found[number] = left.pop(key).id
    old, new = list(left.values()), [n for n in range(len(documents)) if n not in found]
    edits = find_edits([d.text for d in old], [documents[n].text for n in new], language)
    return found | {
        new[place]: old[earlier].id
        for place, earlier in edits.items()
        if _may_be_edit(old[earlier], documents[new[place]])
    }


def _may_be_edit(old: Document, new: Document) -> bool:
    """Each day's market report is a near-duplicate of the last, but has another name or date."""
    names = {_ROW_AND_SUFFIX.sub("", d.id.rpartition("/")[2], count=1) for d in (old, new)}
    return len(names) == 1 and not _Source.of(old).is_of_another_day(_Source.of(new))


def _text_key(document: Document) -> str:
    """Line ends and hyphens differ with the program that saved or read a file."""
    return digest("".join(composed(document.text).replace("-", "").split()))
