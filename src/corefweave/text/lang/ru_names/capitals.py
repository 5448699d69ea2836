"""Which capitals of a Russian text show a name."""

from collections.abc import Sequence

from corefweave.text.lang.ru_declension import stem
from corefweave.text.lang.ru_morphology import is_known, is_tagged

LONGEST = 7  # words of a name
PARTICLES = frozenset("аль аш ас эль бен бин ибн ван фон дер де дю да ди ле ла дель".split())
QUOTE = '"'


class Capitals:
    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        inner = [
            w for words in sentences for n, w in enumerate(words) if not _may_be_opening(words, n)
        ]
        self._capitals = {stem(word.lower()) for word in inner if word[0].isupper()}

    def __call__(self, words: Sequence[str], place: int) -> bool:
        """Whether a word has a capital for being a name, and not for where it stands."""
        word = words[place] if place < len(words) else " "
        if not word[0].isupper() and not _has_particle(word):
            return False
        is_function = is_tagged(word, "NPRO", "PREP", "CONJ", "PRCL", "Apro", "ROMN")
        if is_function and _is_plain(words, place):
            return False
        if set(word) <= set("IVX"):
            return False
        if len(word) == 1:
            return words[place + 1 : place + 2] == (".",)
        return (
            not _may_be_opening(words, place)
            or word.isupper()
            or stem(word.lower()) in self._capitals
            or is_tagged(word, "Name", "Surn", "Geox", "Orgn")
            or not (is_known(word) or "-" in word or is_tagged(word, "VERB", "ADVB", "ADJF"))
        )


def is_place(word: str) -> bool:
    """For a word that it lacks, the dictionary only guesses."""
    return is_known(word) and is_tagged(word, "Geox")


def _may_be_opening(words: Sequence[str], place: int) -> bool:
    return place == 0 or words[place - 1] in (QUOTE, "—", ":")


def _is_plain(words: Sequence[str], place: int) -> bool:
    """Whether a function word is one, and no acronym, nor the start of "Ли Пэн"."""
    is_name = "".join(words[place + 1 : place + 2]).istitle() and not _may_be_opening(words, place)
    return not (words[place].isupper() or is_name)


def _has_particle(word: str) -> bool:
    return word.partition("-")[0] in PARTICLES and word.partition("-")[2][:1].isupper()
