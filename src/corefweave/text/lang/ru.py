"""Russian: razdel's tokens and sentences, and pymorphy3's lemmas and tags."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from types import MappingProxyType

from corefweave.documents import Span
from corefweave.text.lang import ru_declension, ru_morphology, ru_names
from corefweave.text.lang.base import Language, Pronoun, Referent
from corefweave.text.lang.ru_names import bodies
from corefweave.text.names import Alike, FoundName, Words
from corefweave.text.sentences import paragraph_starts
from corefweave.text.words import LONGEST_WORD

_ACCENTED = re.compile("(\\w)[\u0300-\u036f]+")


class Russian(Language):
    code = "ru"
    letters = "[А-Яа-яЁё]"
    finds_names = True
    conjunction = "и"
    pronouns = MappingProxyType(
        {"он": Pronoun(3, False), "она": Pronoun(3, False), "оно": Pronoun(3, False)}
        | {"они": Pronoun(3, True)}
    )
    sample_texts = (
        "Паром затонул в пятницу у острова. Спасатели нашли капитана парома Марию Линд. "
        "Она сказала, что паром ударился о скалу, и поблагодарила их.",
        "Мэр города открыл новую школу. Он сказал, что школа примет детей осенью, "
        "и поздравил их родителей.",
    )

    def find_words(self, text: str) -> list[Span]:
        import razdel  # only where Russian is read

        return [
            (start, min(start + LONGEST_WORD, token.stop))
            for token in razdel.tokenize(_without_accents(text))
            for start in range(token.start, token.stop, LONGEST_WORD)
        ]

    def sentence_starts(self, text: str, spans: Sequence[Span], words: Sequence[str]) -> set[int]:
        import razdel

        offsets = [start for start, _ in spans]
        starts = set()
        for first, stop in pairwise(sorted({*paragraph_starts(text, spans), len(spans)})):
            paragraph = text[offsets[first] : spans[stop - 1][1]]
            starts |= {
                bisect_left(offsets, offsets[first] + sentence.start)
                for sentence in razdel.sentenize(_without_accents(paragraph))
            }
        return starts

    def lemma(self, word: str) -> str:
        return ru_morphology.lemma(word)

    def tags(self, word: str) -> tuple[str, ...]:
        return ru_morphology.analyse(word)[1]

    def is_pronoun(self, word: str) -> bool:
        return not {"NPRO", "Apro"}.isdisjoint(self.tags(word))

    def find_names(self, sentences: Sequence[Sequence[str]]) -> list[FoundName]:
        return ru_names.find_names(sentences)

    def is_apposed(self, words: Sequence[str], phrase: range, found: FoundName) -> bool:
        return ru_names.is_apposed(words, phrase, found)

    def type_of(self, words: Sequence[str]) -> str:
        noun = next((word for word in words if ru_morphology.is_tagged(word, "NOUN")), ".")
        if ru_morphology.is_tagged(noun, "anim") or ru_morphology.is_tagged(words[0], "1per"):
            return "person"
        kinds = {"organization": bodies.BODIES, "place": bodies.PLACES}
        return next((kind for kind in kinds if self.lemma(noun) in kinds[kind]), "thing")

    def as_label(self, phrase: str) -> str:
        return " ".join(ru_declension.phrase_in_nominative(phrase.split()))

    def is_common_name(self, name: Words) -> bool:
        return bodies.is_common_name(name)

    def is_national(self, name: Words) -> bool:
        return bodies.is_national(name)

    def may_be_one_person(self, one: Words, other: Words, alike: Alike = str.__eq__) -> bool:
        """A patronymic may be left out, and any word but the surname cut to its initial."""
        short, long = sorted((one, other), key=len)
        if len(short) == 1:
            return short[0] in long
        given = zip(short[:-1], long, strict=False)
        is_alike = all(a == b or (a[0] == b[0] and 1 in (len(a), len(b))) for a, b in given)
        return is_alike and short[-1] in long[1:]

    def in_place_of(
        self, words: Sequence[str], place: int, referent: Referent, is_possessive: bool
    ) -> tuple[str, int] | None:
        """Only a subject, since a label is in the nominative."""
        pronoun = self.pronouns.get(words[place].lower())
        return (referent.name, 1) if pronoun and pronoun.plural == referent.plural else None


def _without_accents(text: str) -> str:
    """Of the same length. razdel would cut a word at a decomposed "й", or at a stress mark."""
    return _ACCENTED.sub(lambda found: found[1] * len(found[0]), text)
