"""The names of people in a Russian text: where each ends, and its case and gender."""

from collections import Counter
from collections.abc import Sequence

from corefweave.text.lang import ru_declension as declension
from corefweave.text.lang.ru_declension import FEMININE, MASCULINE, Form, stem
from corefweave.text.lang.ru_morphology import is_known, is_tagged, lemma, with_tag
from corefweave.text.lang.ru_names.bodies import BODIES, PLACES
from corefweave.text.lang.ru_names.capitals import LONGEST, PARTICLES, Capitals, is_place
from corefweave.text.names import FoundName, Name


class People:
    """It remembers the full names that it finds, which say who a surname alone is."""

    def __init__(self, sentences: Sequence[Sequence[str]], is_capital: Capitals) -> None:
        self._is_capital = is_capital
        self._words = {word for words in sentences for word in words}
        self._people: Counter[tuple[str, str | None]] = Counter()  # a word's nominative, a gender

    def at(self, sentence: int, words: Sequence[str], first: int) -> list[FoundName]:
        stop = first
        while stop - first < LONGEST and self._is_capital(words, stop):
            word = words[stop]
            if (word.isupper() and len(word) > 1) or word.isascii():
                break
            if stop > first and not _goes_on(words[first:stop], word):
                break
            stop += 1 + (len(word) == 1)
            if words[stop:][:1] and words[stop] in PARTICLES and self._is_capital(words, stop + 1):
                stop += 1
        parts = [word for word in words[first:stop] if word != "."]
        if not any(len(word) > 1 for word in parts) or not self._is_person(words, first, parts):
            return []
        nominatives, form = max(
            [*declension.person_forms(parts)] or [(parts, Form("", None, declension.CASES))],
            key=lambda reading: self._merit(words, first, stop, *reading),
        )
        gender = form.gender if parts[1:] or self._is_sure(nominatives[0], form) else None
        if parts[1:]:
            self._people.update((nominative, gender) for nominative in nominatives)
        if _is_inverted(parts):
            nominatives = [*nominatives[1:], nominatives[0]]
        *given, last = (word for word in nominatives if word not in PARTICLES)
        key = *map(stem, given), declension.surname_key(_without_particle(last), form.gender)
        label = " ".join(word + "." * (len(word) == 1) for word in nominatives)
        name = Name(key, gender, is_titled=gender is not None)
        return [FoundName(sentence, range(first, stop), "person", name, label, form.cases)]

    def _is_sure(self, nominative: str, form: Form) -> bool:
        is_native = declension.surname_key(nominative, FEMININE) != stem(nominative)
        return is_native or (nominative, form.gender) in self._people

    def _is_person(self, words: Sequence[str], first: int, parts: Sequence[str]) -> bool:
        word, before = parts[0], words[first - 1] if first else "."
        if parts[1:]:
            is_foreign = not is_known(word) and not any(is_place(w) for w in parts)
            return len(word) == 1 or _is_given(word) or _is_inverted(parts) or is_foreign
        if lemma(before) in PLACES | BODIES:
            return False
        forms = [*declension.surname_forms(word), *declension.given_forms(word, "Name")]
        if any((f.nominative, g) in self._people for f in forms for g in (f.gender, None)):
            return before.lower() not in ("в", "во", "из") or not with_tag(word, "Geox")
        if any((word, gender) in self._people for gender in (MASCULINE, FEMININE)):
            return True
        if not is_known(word):
            return is_tagged(word, "Surn") and stem(word).endswith(("ов", "ев"))
        return is_tagged(word, "Surn", "Name") and not is_place(word)

    def _merit(
        self, words: Sequence[str], first: int, stop: int, nominatives: list[str], form: Form
    ) -> float:
        """ "Иванова сказала" is she, and "жена Иванова" is his."""
        before, after = words[first - 1] if first else ".", "".join(words[stop : stop + 1]) or "."
        verbs = [word for word in (after, before) if is_tagged(word, "past")]
        genders = {MASCULINE if is_tagged(verb, "masc") else FEMININE for verb in verbs[:1]}
        is_subject = form.cases == {"nomn"}
        merit = sum((word, form.gender) in self._people for word in nominatives[-1:]) * 3.0
        merit += nominatives[-1] in self._words and nominatives[-1][-1] in "еио"  # "Роттоли"
        if is_tagged(before, "PREP"):
            return merit - 4 * is_subject
        if is_tagged(after, "VERB") and not is_tagged(before, "NOUN"):
            return merit + 2 * ("nomn" in form.cases and genders <= {form.gender})
        if is_tagged(before, "VERB") and genders == {form.gender}:
            return merit + 1.5 * is_subject
        return merit + is_subject * (is_tagged(before, "anim") and genders == {form.gender})


def _is_given(word: str) -> bool:
    return is_tagged(word, "Name") or (bool(with_tag(word, "Name")) and not is_place(word))


def _without_particle(surname: str) -> str:
    particle, _, rest = surname.partition("-")
    return rest if rest and particle.lower() in PARTICLES else surname


def _is_inverted(parts: Sequence[str]) -> bool:
    """ "Иванов Пётр Ильич", or "Иванов П. И."."""
    is_given_last = len(parts[-1]) == 1 or (len(parts) == 3 and is_tagged(parts[-1], "Patr"))
    return len(parts[0]) > 1 and is_given_last and not is_tagged(parts[1], "Patr")


def _goes_on(earlier: Sequence[str], word: str) -> bool:
    """Two names may meet: in "главы Минфина Антона Силуанова", the first ends at a given name."""
    parts = [part for part in earlier if part != "."]
    if _is_given(parts[0]) or len(parts[0]) == 1:
        is_whole = parts[1:] and len(parts[-1]) > 1 and declension.is_surname(parts[-1])
        is_another = len(word) == 1 or is_place(word) or (is_known(word) and _is_given(word))
        return not (is_whole and is_another and parts[-1] not in PARTICLES and len(parts[-1]) > 3)
    return is_tagged(parts[0], "Surn") or not (is_known(word) and is_tagged(word, "Name"))
