"""The names of months and weekdays in many languages, from dateparser's dictionaries."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

LANGUAGES = 40  # the commonest; rarer ones give other meanings to too many abbreviations
MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"


class Meaning(NamedTuple):
    month: int | None = None  # from 1
    weekday: int | None = None  # from 0, for Monday


def meanings(text: str) -> dict[str, Meaning]:
    """The month and weekday that a text names, in each language that knows most of its words."""
    words = tuple(re.findall(r"[^\W\d_]{2,}", _plain(text)))
    return _meanings(words) if words else {}


@lru_cache(maxsize=4096)
def _meanings(words: tuple[str, ...]) -> dict[str, Meaning]:
    found: dict[str, tuple[tuple[bool, int], Meaning]] = {}
    for language, dictionary in _dictionaries().items():
        known = [dictionary[word] for word in words if word in dictionary]
        # In Spanish, "mar" is March only if no other word names the month.
        named = [m for m in known if m.month and m.weekday is None] or [m for m in known if m.month]
        months = {meaning.month for meaning in named}
        weekday = next((m.weekday for m in known if m not in named), None)
        if known and len(months) < 2:
            found[language] = (bool(months), len(known)), Meaning(next(iter(months), None), weekday)
    best = max((fit for fit, _ in found.values()), default=None)
    fitting = {language: meaning for language, (fit, meaning) in found.items() if fit == best}
    return {"en": fitting["en"]} if "en" in fitting else fitting


@cache
def _dictionaries() -> dict[str, dict[str, Meaning]]:
    from dateparser.data import language_order  # slow to import
    from dateparser.languages.loader import default_loader

    dictionaries: dict[str, dict[str, Meaning]] = defaultdict(dict)
    for language in language_order[:LANGUAGES]:
        names, words = default_loader.get_locale(language).info, dictionaries[language]
        for number, month in enumerate(MONTHS.split(), start=1):
            words.update(dict.fromkeys(map(_plain, names[month]), Meaning(month=number)))
        for number, weekday in enumerate(WEEKDAYS.split()):
            for word in map(_plain, names[weekday]):
                words[word] = words.get(word, Meaning())._replace(weekday=number)
    return dictionaries


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
