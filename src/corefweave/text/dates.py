"""Reading the documents' `date` key, without guessing."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from dateutil import parser

from corefweave.documents import Document
from corefweave.storage.progress import log

_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)[/.-]\d\d")
_IN_WORDS = re.compile(r"\b(\d\d? [A-Za-z]{3,9}\.?|[A-Za-z]{3,9}\.? \d\d?),? \d{4}\b")


def document_dates(documents: Sequence[Document]) -> dict[str, date]:
    """By document id. 01/02/2024 is read only if other dates show which number is the day."""
    given = {d.id: str(value) for d in documents if (value := getattr(d, "date", None))}
    matches = [match for value in given.values() if (match := _DAY_AND_MONTH.match(value))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    orders = [day_first] if day_first != month_first else [True, False]

    read = {value: _read(value, orders) for value in set(given.values())}
    if unread := sorted(value for value, day in read.items() if day is None):
        log.warning(
            f"{len(unread)} dates, such as {unread[0][:40]!r}, are incomplete or ambiguous, and "
            "are left out of the date ranges. Write them as 2024-02-01."
        )
    return {name: day for name, value in given.items() if (day := read[value])}


def _read(value: str, orders: Sequence[bool]) -> date | None:
    try:
        # Whatever is missing comes from the default, so two defaults show it.
        readings = {
            parser.parse(value, default=default, dayfirst=day_first, ignoretz=True).date()
            for day_first in (orders if _DAY_AND_MONTH.match(value) else [False])
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        }
    except (ValueError, ArithmeticError):
        return None
    return readings.pop() if len(readings) == 1 else None


def date_in(line: str) -> str | None:
    """The first whole date that is written with its month's name, as 2024-02-01."""
    found = _IN_WORDS.search(line)
    day = _read(found[0], [False]) if found else None
    return day.isoformat() if day else None
