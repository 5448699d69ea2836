"""Every day that one written date could mean. Nothing here looks at the clock."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta

from corefweave.text.date_words import meanings

Readings = dict[str, date]  # by the convention that gives each: an order, a language or a unit

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day first", "month first", "year first"
LONGEST = 100  # characters
FIRST_OLD_YEAR = 50  # of two digits: 49 is 2049, and 50 is 1950
# Excel's days from 1970 to 2099. A smaller number may as well be R's or Stata's count of days.
EXCEL_DAYS, EXCEL_EPOCH = range(25_569, 73_051), date(1899, 12, 30)
# Within these seconds of 1970, which reach to 2100, a number fits one unit at most.
UNIX_SECONDS, UNIX_EPOCH = range(10**7, 41 * 10**8), datetime(1970, 1, 1)

_NUMBER = re.compile(r"(-?\d+)(\.\d*)?")
_TIME = re.compile(
    r"(?<!\d)\d\d?(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|(?:\.\d\d)?(?= ?(?:[ap]\.?m|uhr)\b))"
    r"(?: ?(?:[ap]\.?m\b\.?|uhr))?"
    r"(?: ?(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?(?![\d/.-]))?",  # the zone
    re.IGNORECASE,
)
_THREE_NUMBERS = re.compile(r"\D*(\d{1,4}) ?([-/. 年년]) ?(\d\d?) ?[-/. 月월] ?(\d{1,4})\D*")


def three_numbers(value: str) -> tuple[str, ...] | None:
    """The first number, the separator and the other two numbers of a date such as 01/02/24."""
    found = _THREE_NUMBERS.fullmatch(_TIME.sub(" ", value[:LONGEST]))
    return found.groups() if found else None


def readings(value: str, short_year_may_lead: bool = False) -> Readings:
    """A year of two digits is the last number, unless hyphens or the caller put that in doubt."""
    if len(value) > LONGEST:
        return {}
    if number := _NUMBER.fullmatch(value):
        return _of_number(number[1])
    with suppress(ValueError):
        return {"ISO": datetime.fromisoformat(value).date()}
    value = _TIME.sub(" ", value)
    if not (numbers := three_numbers(value)):
        return _with_month_name(value)
    first, separator, second, third = numbers
    if len(first) == 4:
        return _valid({"ISO": (first, second, third)})
    orders = {DAY_FIRST: (third, second, first), MONTH_FIRST: (third, first, second)}
    if short_year_may_lead or separator == "-" or int(first) > 31:
        orders[YEAR_FIRST] = first, second, third
    days = _valid(orders)
    weekdays = {meaning.weekday for meaning in meanings(value).values()}
    return {order: day for order, day in days.items() if day.weekday() in weekdays} or days


def _with_month_name(value: str) -> Readings:
    if len(numbers := re.findall(r"\d+", value)) != 2:
        return {}
    day, year = numbers if int(numbers[0]) <= 31 else reversed(numbers)
    months = {language: meaning.month for language, meaning in meanings(value).items()}
    return _valid({language: (year, str(n), day) for language, n in months.items() if n})


def _of_number(digits: str) -> Readings:
    """The digits are a date without separators, Excel's count of days or a Unix time."""
    number = int(digits)
    if number in EXCEL_DAYS:
        return {"Excel": EXCEL_EPOCH + timedelta(days=number)}
    days: Readings = {}
    if re.fullmatch(r"(1[5-9]|20)\d{6}|(19|20)\d{6}(\d\d){1,3}", digits):
        days |= _valid({"digits": (digits[:4], digits[4:6], digits[6:8])})
        if days and len(digits) > 10:  # as a Unix time it would be in the 1970s
            return days
    if re.fullmatch(r"\d{4}(19|20)\d\d", digits):
        first, second, year = digits[:2], digits[2:4], digits[4:]
        days |= _valid({DAY_FIRST: (year, second, first), MONTH_FIRST: (year, first, second)})
    for seconds in (number // 1000**power for power in range(4) if abs(number) >= 10**8):
        if abs(seconds) in UNIX_SECONDS:
            days["Unix"] = (UNIX_EPOCH + timedelta(seconds=seconds)).date()
    return days


def _valid(candidates: Mapping[str, tuple[str, str, str]]) -> Readings:
    """The candidates, each a year, a month and a day, that the calendar has."""
    days = {}
    for convention, (year, month, day) in candidates.items():
        century = 0 if len(year) == 4 else 2000 if int(year) < FIRST_OLD_YEAR else 1900
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                days[convention] = date(century + int(year), int(month), int(day))
    return days
