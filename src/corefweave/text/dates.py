"""Reading the documents' dates, without guessing."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache

from corefweave.documents import Document
from corefweave.storage.progress import log
from corefweave.text.date_readings import DAY_FIRST, YEAR_FIRST, Readings, readings, three_numbers

# Without case, spaces, marks or a bracket. The date of a download or an edit is not the article's.
COLUMNS = (
    "date publicationdate dateofpublication datepublished datepublish publisheddate publishdate "
    "pubdate publishedat publishedon publishedtime publishtime publicationtime webpublicationdate "
    "published articledate postdate posteddate dateposted posted publicationdatetime "
    "datetime дата датапубликации datum"
).split()
MISSING = frozenset(("", "none", "null", "nan", "nat", "na", "n/a", "<na>"))

_MONTH = r"[^\W\d_]{3,12}\.?"
_IN_WORDS = re.compile(
    rf"\b(\d\d?(\.|er|st|nd|rd|th)? (de )?{_MONTH}( de)?|{_MONTH} \d\d?(st|nd|rd|th)?),? \d{{4}}\b"
)


def document_dates(documents: Sequence[Document]) -> dict[str, date]:
    """By document id. 01/02/2024 is read only if its weekday or other dates show the order."""
    given = {document.id: value for document in documents if (value := given_date(document))}
    days = _read_together(frozenset(given.values()))
    return {name: days[value] for name, value in given.items() if value in days}


def given_date(document: Document) -> str | None:
    """The first of the COLUMNS that the document fills."""
    columns = {_letters(name): value for name, value in (document.model_extra or {}).items()}
    values = (" ".join(str(columns[name]).split()) for name in COLUMNS if name in columns)
    return next((value for value in values if value.lower() not in MISSING), None)


@lru_cache(maxsize=1024)
def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold().partition("(")[0]))


def date_in(line: str) -> str | None:
    """The first whole date that is written with its month's name, as 2024-02-01."""
    days = (_only(readings(found[0]).values()) for found in _IN_WORDS.finditer(line))
    return next((day.isoformat() for day in days if day), None)


@lru_cache(maxsize=1)  # several steps of a run ask, and only the first reads and warns
def _read_together(values: frozenset[str]) -> dict[str, date]:
    numeric = [numbers for numbers in map(three_numbers, values) if numbers and len(numbers[0]) < 3]
    # Among 24/02/01 and 24/02/16, the number that varies less may well be the year.
    year_may_lead = len({numbers[0] for numbers in numeric}) < len({n[-1] for n in numeric})
    possible = {value: readings(value, year_may_lead) for value in values}

    shown = {frozenset(days) for days in possible.values() if _only(days.values())}
    if any(separator == "." for _, separator, *_ in numeric):
        shown.add(frozenset((DAY_FIRST, YEAR_FIRST)))  # no country puts the month first with dots
    days = {value: day for value in values if (day := _settle(possible[value], shown))}

    unread = sorted(values - days.keys())
    _warn([value for value in unread if possible[value]], "ambiguous")
    _warn([value for value in unread if not possible[value]], "incomplete or unknown")
    return days


def _settle(days: Readings, shown: Iterable[frozenset[str]]) -> date | None:
    """`shown` holds, for each date that is certain, the conventions that it could be written in."""
    relevant = (conventions for conventions in shown if not conventions.isdisjoint(days))
    return _only(days.values()) or _only(days[c] for c in set(days).intersection(*relevant))


def _only(days: Iterable[date]) -> date | None:
    distinct = set(days)
    return distinct.pop() if len(distinct) == 1 else None


def _warn(values: Sequence[str], fault: str) -> None:
    if values:
        named = ", ".join(repr(value[:40]) for value in values[:3])
        more = f" and {len(values) - 3:,} more" if values[3:] else ""
        log.warning(
            f"Dates that are {fault} are left out of the date ranges: {named}{more}. "
            "Write them as 2024-02-01."
        )
