"""Reading "on Monday" or "3 March" against the date of the article that says it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from corefweave.text.times import When

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = (
    "january february march april may june july august september october november december".split()
)
DAYS_AWAY = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "tomorrow": 1}
# After one of these a time bounds an event, and is not when it happened.
BOUNDS = frozenset("since until till by before after from between to for than every".split())

_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept"
_DAY = r"([0-3]?\d)(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:\b{_DAY} (?:of )?)?\b({_MONTH})\b(?: \.)?(?: {_DAY}\b)?(?: ,| of)?(?: ([12]\d\d\d)\b)?"
)
_YEAR = re.compile(r"\b(1[0-9]\d\d|20\d\d)\b")


def read_time(before: str, words: Sequence[str], today: date | None, is_ahead: bool) -> When | None:
    text = " ".join(words).lower()
    if before.lower() in BOUNDS or BOUNDS.intersection(text.split()[:1]):
        return None
    step = -1 if "last " in text else 1 if is_ahead or "next " in text else 0
    if match := _DATE.search(text):
        return _in_month(match, today, step)
    for weekday in (number for number, name in enumerate(WEEKDAYS) if name in text.split()):
        if not today:
            return When(weekday=weekday)
        back = (today.weekday() - weekday) % 7
        return When.on(today + timedelta(-back % 7 if step > 0 else -(back or 7 * -step)))
    if match := _YEAR.search(text):
        return When(int(match[1]))
    if not today:
        return None
    for days in (days for phrase, days in DAYS_AWAY.items() if phrase in text):
        return When.on(today + timedelta(days))
    if match := re.search(r"\b(last|this|next) (year|month)\b", text):
        step = ("last", "this", "next").index(match[1]) - 1
        year, month = divmod(12 * today.year + today.month - 1 + step, 12)
        return When(today.year + step) if match[2] == "year" else When(year, month + 1)
    return None


def _in_month(match: re.Match[str], today: date | None, step: int) -> When:
    month = 1 + [name[:3] for name in MONTHS].index(match[2][:3])
    day, year = int(match[1] or match[3] or 0), int(match[4] or 0)
    if today and not year:
        # The latest that is not far ahead, or else the first that is not behind.
        ahead = (month - today.month) % 12
        months = ahead if step > 0 or (ahead == 0 and step == 0) else ahead - 12
        year = (12 * today.year + today.month - 1 + months) // 12
    with suppress(ValueError):  # no year, no day, or no such day
        return When.on(date(year, month, day))
    return When(year or None, month, day if day and not year else None)
