"""Telling that a text is in another language than the model's, and only when that is sure."""

import re
from functools import cache
from typing import Any

from corefweave.text.lang import Language

SAMPLE = 1500  # characters, from each third of a long text
LEAST_FUNCTION_WORDS = 0.15  # a text with this share of the language's own is in that language
LEAST_HINT, LEAST_LEAD = 15, 35  # in log-likelihood; about five words give the second
LEAST_BYTES = 16  # fewer cannot, and are not worth loading the identifier for
LEAST_LONG_WORDS = 0.15  # of the different words, those that are plain and past three letters
LEAST_IN_CAPITALS = 18  # different words; fewer may be a headline that is mostly a foreign name
LEAST_OWN_SCRIPT = 1 / 3  # of the letters; a text in two scripts is read
NO_OTHER_LANGUAGE = "zxx", "pcm"  # no language at all, and a pidgin that terse English resembles

_QUOTATION = re.compile(r"[\"“«][^\"“”«»\n]{1,200}[\"”»]|(?<!\S)['‘][^'‘’\n]{1,200}['’](?!\w)")
_ADDRESS_OR_NUMBER = re.compile(r"[/@_=<>]|\w\.\w|\d[A-Za-z]|[A-Za-z]\d")
_MARKS = ".,;:!?()[]\"'“”‘’«»"


def other_language(text: str, language: Language) -> str | None:
    """The code of the text's language, or None if it may be this one."""
    words = _words(sample := _sample(text))
    # The shortest ones, such as "a" and "in", are words of other languages too.
    function_words = sum(len(w) > 2 and w.isalpha() and not language.is_content(w) for w in words)
    if function_words >= LEAST_FUNCTION_WORDS * len(words):
        return None
    plain = " ".join(evidence := _evidence(sample, language))
    # In a table of scores, the only plain words are the "de" and "van" of names.
    long_words = sum(len(word.encode(errors="replace")) > 3 for word in evidence)
    is_prose = long_words >= LEAST_LONG_WORDS * len(set(words))
    if not is_prose or len(plain.encode(errors="replace")) < LEAST_BYTES:
        return None
    best, lead = _likeliest(plain, language.code)
    # German nouns have capitals, so the whole text may confirm what the plain words suggest.
    if LEAST_HINT < lead <= LEAST_LEAD:
        best, lead = _likeliest(_QUOTATION.sub(" ", sample), language.code)
    return best if lead > LEAST_LEAD and best not in NO_OTHER_LANGUAGE else None


def _sample(text: str) -> str:
    step = max(len(text) // 3 + 1, SAMPLE)
    return " ".join(text[start : start + SAMPLE] for start in range(0, len(text), step))


def _words(text: str) -> list[str]:
    return [token.strip(_MARKS) for token in text.split() if any(map(str.isalpha, token))]


def _evidence(sample: str, language: Language) -> list[str]:
    """Each word once, but for those that any language borrows: names, addresses, short quotations,
    and words in a second script."""
    distinct = dict.fromkeys(_words(_QUOTATION.sub(" ", sample)))
    words = [word for word in distinct if not (word.isascii() and _ADDRESS_OR_NUMBER.search(word))]
    if sample.isupper() and len(words) >= LEAST_IN_CAPITALS:
        words = [word.lower() for word in words]
    script = re.compile(language.letters)
    if len(script.findall(sample)) > LEAST_OWN_SCRIPT * sum(map(str.isalpha, sample)):
        words = list(filter(script.search, words))
    return [word for word in words if not word[0].isupper()]


@cache
def identifier() -> Any:
    """It takes a second to load, and 70 MB."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _likeliest(text: str, expected: str) -> tuple[str, float]:
    """A language, and its lead over the expected one, which has none if the identifier lacks it."""
    scores = dict(identifier().rank(text))
    best = max(scores, key=scores.__getitem__)
    return best, scores[best] - scores.get(expected, scores[best])
