"""Telling that a text is in another language than the model's, and only when that is sure."""

import re

from corefweave.text.lang import Language

SAMPLE = 1500  # characters, from each third of a long text
LEAST_FUNCTION_WORDS = 0.15  # a text with this share of the language's own is in that language
LEAST_LEAD = 35  # in log-likelihood; about five words give that much
LEAST_BYTES = 16  # fewer cannot, and are not worth loading the identifier for
LEAST_IN_CAPITALS = 30  # different words; fewer may be a headline that is mostly a foreign name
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
    return _likeliest(" ".join(_evidence(sample, language)), language.code)


def _sample(text: str) -> str:
    step = max(len(text) // 3 + 1, SAMPLE)
    return " ".join(text[start : start + SAMPLE] for start in range(0, len(text), step))


def _words(text: str) -> list[str]:
    return [token.strip(_MARKS) for token in text.split() if any(map(str.isalpha, token))]


def _evidence(sample: str, language: Language) -> list[str]:
    """Each word once, but for those that any language borrows: names, addresses, short quotations,
    and a few words in another script."""
    distinct = dict.fromkeys(_words(_QUOTATION.sub(" ", sample)))
    words = [word for word in distinct if not (word.isascii() and _ADDRESS_OR_NUMBER.search(word))]
    if sample.isupper() and len(words) >= LEAST_IN_CAPITALS:
        words = [word.lower() for word in words]
    script = re.compile(language.letters)
    if 2 * len(script.findall(sample)) > sum(map(str.isalpha, sample)):
        words = list(filter(script.search, words))
    return [word for word in words if not word[0].isupper()]


def _likeliest(text: str, expected: str) -> str | None:
    if len(text.encode(errors="replace")) < LEAST_BYTES:
        return None
    import py3langid  # slow to load

    scores = dict(py3langid.rank(text))
    best = max(scores, key=scores.__getitem__)
    is_sure = expected in scores and scores[best] - scores[expected] > LEAST_LEAD
    return best if is_sure and best not in NO_OTHER_LANGUAGE else None
