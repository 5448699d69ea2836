"""What pymorphy3's dictionary says of a Russian word."""

from functools import cache, lru_cache
from typing import Any

LEAST_LIKELY_READING = 0.15


@cache
def analyser() -> Any:
    import pymorphy3  # slow to import

    return pymorphy3.MorphAnalyzer()


@lru_cache(maxsize=1 << 16)
def readings(word: str) -> list[Any]:
    """The likeliest first."""
    return analyser().parse(word.replace("\u0301", ""))


@lru_cache(maxsize=1 << 18)
def analyse(word: str) -> tuple[str, tuple[str, ...]]:
    """The likeliest lemma, and the tags of every likely reading."""
    best, *others = readings(word)
    likely = [best, *(other for other in others if other.score >= LEAST_LIKELY_READING)]
    tags = {str(tag) for reading in likely for tag in reading.tag.grammemes}
    return best.normal_form.replace("ё", "е"), tuple(sorted(tags))


def lemma(word: str) -> str:
    return analyse(word)[0]


def is_tagged(word: str, *tags: str) -> bool:
    """Whether a likely reading has any of the tags."""
    return not set(tags).isdisjoint(analyse(word)[1])


def with_tag(word: str, *tags: str) -> list[Any]:
    """Every reading, however unlikely, that has any of the tags."""
    return [reading for reading in readings(word) if not reading.tag.grammemes.isdisjoint(tags)]


def is_known(word: str) -> bool:
    return analyser().word_is_known(word.replace("\u0301", ""))


def case_of(reading: Any) -> str:
    case = str(reading.tag.case)
    return {"gen2": "gent", "loc2": "loct", "acc2": "accs"}.get(case, case)


def cases(word: str, *tags: str) -> set[str]:
    return set(map(case_of, with_tag(word, *tags)))


def spelt_as(word: str, form: str) -> str:
    """Another form of the word, with its capitals and its way of writing ё."""
    letters = [
        old if old.lower().replace("ё", "е") == new.replace("ё", "е") else new
        for old, new in zip(word.ljust(len(form)), form, strict=False)
    ]
    return "".join(letters)
