"""Whether sentences read as news does, as speech does, or as a publisher's word to the reader."""

import re
from collections.abc import Collection, Iterable, Sequence

from corefweave.text.boilerplate.articles import Article
from corefweave.text.lang import Language
from corefweave.text.names import Words
from corefweave.text.quotations import quotation_numbers

LEAST_TOLD = 5  # words; "All rights reserved." has no verb
LEAST_QUOTED = 0.2  # of a sentence's words, since the speaker may be named beside them
LONGEST_QUOTATION = 3  # sentences before one that it may still hold

_SINGLE_QUOTES = re.compile(r"^' |[.,!?] '( |$)")  # in words with spaces between; no apostrophe


def tells_of_the_past(sentences: Collection[Words], language: Language) -> bool:
    """Whether most of their words are in sentences whose first verb is in the past tense."""

    def is_told(words: Words) -> bool:
        verbs = (
            word
            for word in filter(str.islower, words)
            if word in language.present_auxiliaries
            or (language.is_content(word) and language.is_past(word))
        )
        first = next(verbs, None) if len(words) >= LEAST_TOLD else None
        return first is not None and first not in language.present_auxiliaries

    return 2 * sum(map(len, filter(is_told, sentences))) > sum(map(len, sentences))


def addresses_the_reader(sentences: Iterable[Words], language: Language) -> bool:
    """With "you" or "our", which a report has only in its quotations."""
    unquoted = (word for words in sentences if '"' not in words for word in words)
    found = filter(None, map(language.pronouns.get, unquoted))
    return any(pronoun.person == 2 or (pronoun.person == 1 and pronoun.plural) for pronoun in found)


def is_speech(text: Article, sentences: Sequence[int], language: Language) -> bool:
    """Whether most of these sentences are quoted or reported. A title in quotes is neither."""
    start = max(sentences[0] - LONGEST_QUOTATION, 0)
    near = text[start : sentences[-1] + 1]
    numbers, spoken = iter(quotation_numbers(near).tolist()), set()
    for place, words in enumerate(near, start):
        in_single = bool(_SINGLE_QUOTES.search(" ".join(words)))
        quoted = sum((next(numbers) > 0 or in_single) and word.islower() for word in words)
        if quoted > LEAST_QUOTED * len(words) or not language.speech_verbs.isdisjoint(words):
            spoken.add(place)
    worded = {place for place in sentences if len(text[place]) > 1}  # a mark may stand alone
    return 2 * len(spoken & worded) > len(worded)
