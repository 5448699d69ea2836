"""Finding the names in a Russian text, by capitals, quotation marks and the dictionary."""

from collections.abc import Iterator, Sequence

from corefweave.text.lang.ru_morphology import cases, is_tagged, lemma, with_tag
from corefweave.text.lang.ru_names.bodies import BODIES, PLACES, body_at, quoted_at
from corefweave.text.lang.ru_names.capitals import QUOTE, Capitals
from corefweave.text.lang.ru_names.people import People
from corefweave.text.names import FoundName


def find_names(sentences: Sequence[Sequence[str]]) -> list[FoundName]:
    is_capital = Capitals(sentences)
    people = People(sentences, is_capital)

    def names() -> Iterator[FoundName]:
        for sentence, words in enumerate(sentences):
            place = 0
            while place < len(words):
                found = (
                    quoted_at(sentence, words, place)
                    or people.at(sentence, words, place)
                    or body_at(sentence, words, place, is_capital)
                )
                yield from (name for name in found if name.name.words and all(name.name.words))
                place = found[0].words.stop + (words[place] == QUOTE) if found else place + 1

    list(names())  # a headline's surname comes before the full name that explains it
    return list(names())


def is_apposed(words: Sequence[str], phrase: range, found: FoundName) -> bool:
    """Whether a phrase that ends with a name says what the name is: "президент Владимир Путин"
    and "в городе Сочи", but not "жена Путина"."""
    nouns = (word for word in words[phrase.start : found.words.start] if is_tagged(word, "NOUN"))
    if (noun := next(nouns, None)) is None:
        return True
    if found.type != "person":
        last = words[found.words.start - 1 - (words[found.words.start - 1] == QUOTE)]
        kinds = PLACES if found.type == "place" else BODIES
        is_owner = found.label != " ".join(words[found.words.start : found.words.stop])
        is_owner |= found.name.is_acronym or words[found.words.start].isupper()
        return last == noun and lemma(noun) in kinds and not is_owner
    shared = found.cases & cases(noun, "anim")
    is_plural = all(reading.tag.number == "plur" for reading in with_tag(noun, "NOUN"))
    return bool(shared - {"gent"} or (shared and found.name.words[1:])) and not is_plural
