"""Finding the names in a Russian text, by capitals, quotation marks and the dictionary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from corefweave.text.lang import ru_declension as declension
from corefweave.text.lang.ru_declension import FEMININE, MASCULINE, Form, stem
from corefweave.text.lang.ru_morphology import cases, is_known, is_tagged, lemma, with_tag
from corefweave.text.names import FoundName, Name, Words

LONGEST = 7  # words of a name
BODIES = frozenset(
    "агентство академия администрация армия ассамблея ассоциация банк бюро газета группа дума "
    "департамент журнал завод издание институт канал клуб коллегия комиссия комитет компания "
    "конгресс концерн корпорация лига министерство музей объединение организация палата парламент "
    "партия полиция правительство прокуратура сенат служба собрание совет союз суд театр телеканал "
    "университет управление фирма фонд холдинг центр церковь авиакомпания движение "
    "федерация".split()
)
PLACES = frozenset(
    "город государство королевство край область округ остров река республика село штат район "
    "провинция деревня посёлок поселок улица площадь".split()
)
_COMMON = frozenset(
    map(
        stem,
        "верховный конституционный высший генеральный государственный национальный центральный "
        "городской следственный иностранных внутренних дел обороны юстиции финансов МИД МВД ЦИК "
        "Минобороны Минюст Минфин Минздрав Генпрокуратура Центробанк ЦБ Генштаб ВВС ВМС МЧС "
        "представителей министров безопасности демократический республиканский".split(),
    )
).union(map(stem, BODIES - {"федерация"}))
_PARTICLES = frozenset("аль аш ас эль бен бин ибн ван фон дер де дю да ди ле ла дель".split())
_QUOTE = '"'


def _key(words: Sequence[str]) -> Words:
    found = (w if _is_acronym(w) or not is_known(w) else _lemma(w) for w in words if w[0].isalnum())
    return tuple(stem(word) for word in found if word.lower() not in ("и", "по"))


def _is_acronym(word: str) -> bool:
    """Not a town in a dateline's capitals."""
    return word.isupper() and not (len(word) > 4 and _is_place(word))


def _is_place(word: str) -> bool:
    """For a word that it lacks, the dictionary only guesses."""
    return is_known(word) and is_tagged(word, "Geox")


def _lemma(word: str) -> str:
    return next((reading.normal_form for reading in with_tag(word, "Geox")), lemma(word))


_NO_PLACES = "ЕС", "ООН", "Госдума", "Совфед"
_SAME = (
    ("Россия", "РФ", "Российская Федерация"),
    ("США", "Соединённые Штаты", "Соединённые Штаты Америки", "Америка"),
    ("СССР", "Советский Союз"),
    ("Евросоюз", "ЕС", "Европейский союз"),
    ("ООН", "Организация Объединённых Наций"),
    ("Китай", "КНР"),
    ("Германия", "ФРГ"),
    ("Великобритания", "Британия", "Соединённое Королевство"),
    ("Северная Корея", "КНДР"),
    ("Белоруссия", "Беларусь"),
    ("Санкт-Петербург", "Петербург"),
    ("Государственная дума", "Госдума"),
    ("Совет Федерации", "Совфед"),
)


@cache
def _synonyms() -> dict[Words, Words]:
    return {_key(other.split()): _key(first.split()) for first, *rest in _SAME for other in rest}


def is_common_name(name: Words) -> bool:
    return _COMMON.issuperset(name)


def find_names(sentences: Sequence[Sequence[str]]) -> list[FoundName]:
    """Full names come first, since they say who a surname alone is."""
    text = _Text(sentences)
    for number, words in enumerate(sentences):
        for _ in text.names(number, words):
            pass
    return [name for number, words in enumerate(sentences) for name in text.names(number, words)]


class _Text:
    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        inner = [
            w for words in sentences for n, w in enumerate(words) if not _may_be_opening(words, n)
        ]
        self._capitals = {stem(word.lower()) for word in inner if word[0].isupper()}
        self._words = {word for words in sentences for word in words}
        self._people: Counter[tuple[str, str | None]] = Counter()  # a word's nominative, a gender

    def names(self, sentence: int, words: Sequence[str]) -> Iterator[FoundName]:
        place = 0
        while place < len(words):
            found = (
                _quoted(sentence, words, place)
                or self._person(sentence, words, place)
                or self._other(sentence, words, place)
            )
            yield from found
            place = found[0].words.stop + (words[place] == _QUOTE) if found else place + 1

    def _is_capital(self, words: Sequence[str], place: int) -> bool:
        """For being a name, and not for where it stands."""
        word = words[place] if place < len(words) else " "
        if not word[0].isupper() and not _has_particle(word):
            return False
        if is_tagged(word, "NPRO", "PREP", "CONJ", "PRCL", "Apro", "ROMN") and _is_plain(
            words, place
        ):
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

    def _person(self, sentence: int, words: Sequence[str], first: int) -> list[FoundName]:
        stop = first
        while stop - first < LONGEST and self._is_capital(words, stop):
            word = words[stop]
            if (word.isupper() and len(word) > 1) or word.isascii():
                break
            if stop > first and not _goes_on(words[first:stop], word):
                break
            stop += 1 + (len(word) == 1)
            if words[stop:][:1] and words[stop] in _PARTICLES and self._is_capital(words, stop + 1):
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
        *given, last = (word for word in nominatives if word not in _PARTICLES)
        key = *map(stem, given), declension.surname_key(last.rpartition("ь-")[2], form.gender)
        label = " ".join(word + "." * (len(word) == 1) for word in nominatives)
        name = Name(key, gender, is_titled=gender is not None)
        return [FoundName(sentence, range(first, stop), "person", name, label, form.cases)]

    def _is_sure(self, nominative: str, form: Form) -> bool:
        is_native = declension.surname_key(nominative, FEMININE) != stem(nominative)
        return is_native or (nominative, form.gender) in self._people

    def _is_person(self, words: Sequence[str], first: int, parts: Sequence[str]) -> bool:
        word, before = parts[0], words[first - 1] if first else "."
        if parts[1:]:
            is_foreign = not is_known(word) and not any(_is_place(w) for w in parts)
            return len(word) == 1 or _is_given(word) or _is_inverted(parts) or is_foreign
        if lemma(before) in PLACES | BODIES:
            return False
        forms = [*declension.surname_forms(word), *declension.given_forms(word, "Name")]
        if any((f.nominative, g) in self._people for f in forms for g in (f.gender, None)):
            return before.lower() not in ("в", "во", "из") or not with_tag(word, "Geox")
        if any((word, gender) in self._people for gender in (MASCULINE, FEMININE)):
            return True
        return is_known(word) and is_tagged(word, "Surn", "Name") and not _is_place(word)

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

    def _other(self, sentence: int, words: Sequence[str], first: int) -> list[FoundName]:
        """A body is followed by its country, which is a name of its own too."""
        word, stop = words[first], first + 1
        is_adjective = is_tagged(word, "ADJF", "PRTF") and not word.isupper()
        if is_adjective and word[0].isupper():
            stop = _after_noun(words, first)
            is_typed = lemma(words[stop - 1]) in BODIES | PLACES or words[stop - 1][0].isupper()
            if stop == first + 1 or not (is_typed or self._is_capital(words, first)):
                stop = first + 1
            elif not self._is_capital(words, first) and is_tagged(words[stop - 1], "Name", "Surn"):
                return []
        if stop == first + 1 and (len(word) == 1 or not self._is_capital(words, first)):
            return []
        if stop == first + 1 and is_adjective and is_known(word) and not with_tag(word, "NOUN"):
            return []
        head = lemma(words[stop - 1])
        while word.isascii() and stop < len(words) and _is_latin_capital(words[stop]):
            stop += 1
        stop += word in ("РИА", "ИА") and self._is_capital(words, stop)
        is_body = head in BODIES or is_common_name(_key(words[first:stop]))
        while is_body and stop - first < LONGEST and _is_complement(words, stop):
            stop += 1
        owner = stop
        if (is_body or head in PLACES) and self._is_capital(words, stop):
            stop += _is_place(words[stop]) or _key([words[stop]]) in _synonyms()
        inside = words[first:stop]
        is_role = is_known(word) and is_tagged(word, "anim") and not with_tag(word, "Geox", "Orgn")
        if is_role and owner == first + 1:  # "Президент"
            return []
        key = _key(inside[head in PLACES and owner == first + 1 < stop :])
        is_place = head in PLACES or (not is_body and _is_place(words[owner - 1]))
        is_place |= key in _synonyms() and not is_body and key not in map(_key, zip(_NO_PLACES))
        is_place |= len(inside) == 1 and first > 0 and lemma(words[first - 1]) in PLACES
        is_acronym = len(inside) == 1 and word.isupper() and key not in _synonyms()
        name = Name(_synonyms().get(key, key), is_acronym=is_acronym and not is_place)
        label = " ".join(declension.phrase_in_nominative(inside))
        is_thing = word[-1].isdigit() or (not is_body and is_adjective and len(inside) > 1)
        kind = "thing" if is_thing else "organization"
        kind = "place" if is_place or name.words == _key(["Россия"]) else kind
        found = FoundName(sentence, range(first, stop), kind, name, label, declension.CASES)
        return [found, *(self._other(sentence, words, owner) if is_body and owner < stop else ())]


def _quoted(sentence: int, words: Sequence[str], opening: int) -> list[FoundName]:
    if words[opening] != _QUOTE or _QUOTE not in words[opening + 2 : opening + LONGEST + 1]:
        return []
    span = range(opening + 1, words.index(_QUOTE, opening + 2))
    inside, before = words[span.start : span.stop], words[opening - 1] if opening else "."
    is_plain = all(w[0].isalnum() and not is_tagged(w, "VERB", "NPRO") for w in inside[1:])
    if not (inside[0][0].isupper() and is_plain) or before == ":" or is_tagged(inside[0], "NPRO"):
        return []
    kind = "organization" if lemma(before) in BODIES or len(inside) < 3 else "thing"
    # After a noun such as "компания", the name stays in the nominative.
    label = inside if lemma(before) in BODIES else declension.phrase_in_nominative(inside)
    key = _key(inside)
    is_country = len(inside) == 1 and _is_place(inside[0])  # the channel «Россия»
    name = Name((f'"{key[0]}',) if is_country else _synonyms().get(key, key))
    return [FoundName(sentence, span, kind, name, " ".join(label), declension.CASES)]


def is_apposed(words: Sequence[str], phrase: range, found: FoundName) -> bool:
    """Whether a phrase that ends with a name says what the name is: "президент Владимир Путин"
    and "в городе Сочи", but not "жена Путина"."""
    nouns = (word for word in words[phrase.start : found.words.start] if is_tagged(word, "NOUN"))
    if (noun := next(nouns, None)) is None:
        return True
    if found.type != "person":
        last = words[found.words.start - 1 - (words[found.words.start - 1] == _QUOTE)]
        kinds = PLACES if found.type == "place" else BODIES
        is_owner = found.label != " ".join(words[found.words.start : found.words.stop])
        is_owner |= found.name.is_acronym or words[found.words.start].isupper()
        return last == noun and lemma(noun) in kinds and not is_owner
    shared = found.cases & cases(noun, "anim")
    is_plural = all(reading.tag.number == "plur" for reading in with_tag(noun, "NOUN"))
    return bool(shared - {"gent"} or (shared and found.name.words[1:])) and not is_plural


def _may_be_opening(words: Sequence[str], place: int) -> bool:
    return place == 0 or words[place - 1] in (_QUOTE, "—", ":")


def _is_plain(words: Sequence[str], place: int) -> bool:
    """Whether a function word is one, and no acronym, nor the start of "Ли Пэн"."""
    is_name = "".join(words[place + 1 : place + 2]).istitle() and not _may_be_opening(words, place)
    return not (words[place].isupper() or is_name)


def _is_given(word: str) -> bool:
    return is_tagged(word, "Name") or (bool(with_tag(word, "Name")) and not _is_place(word))


def _has_particle(word: str) -> bool:
    return word.partition("-")[0] in _PARTICLES and word.partition("-")[2][:1].isupper()


def _is_inverted(parts: Sequence[str]) -> bool:
    """ "Иванов Пётр Ильич", or "Иванов П. И."."""
    is_given_last = len(parts[-1]) == 1 or (len(parts) == 3 and is_tagged(parts[-1], "Patr"))
    return len(parts[0]) > 1 and is_given_last and not is_tagged(parts[1], "Patr")


def _goes_on(earlier: Sequence[str], word: str) -> bool:
    """Two names may meet: in "главы Минфина Антона Силуанова", the first ends at a given name."""
    parts = [part for part in earlier if part != "."]
    if _is_given(parts[0]) or len(parts[0]) == 1:
        is_whole = parts[1:] and len(parts[-1]) > 1 and declension.is_surname(parts[-1])
        is_another = len(word) == 1 or _is_place(word) or (is_known(word) and _is_given(word))
        return not (is_whole and is_another and parts[-1] not in _PARTICLES and len(parts[-1]) > 3)
    return is_tagged(parts[0], "Surn") or not (is_known(word) and is_tagged(word, "Name"))


def _after_noun(words: Sequence[str], first: int) -> int:
    """Where the noun ends that the adjectives from `first` agree with."""
    shared = cases(words[first], "ADJF", "PRTF")
    for place in range(first + 1, min(first + LONGEST, len(words))):
        word = words[place]
        is_noun = is_tagged(word, "NOUN") or not is_known(word)
        if not word[0].isalpha() or not (shared := shared & cases(word, "NOUN", "ADJF", "PRTF")):
            break
        if is_noun:
            return place + 1
    return first + 1


def _is_complement(words: Sequence[str], place: int) -> bool:
    """Whether a word goes on a body's name, as in "Министерство внутренних дел"."""
    word = words[place] if place < len(words) else "."
    if is_tagged(word, "Geox", "Name", "Surn", "Apro", "NPRO", "PRTF") or word.isupper():
        return False
    if word == "по":
        return "datv" in cases("".join(words[place + 1 : place + 2]) or ".", "NOUN", "ADJF")
    if {"gent", "datv" * (words[place - 1] == "по")}.isdisjoint(cases(word, "NOUN", "ADJF")):
        return False
    return is_tagged(word, "NOUN") or (is_tagged(word, "ADJF") and _is_complement(words, place + 1))


def _is_latin_capital(word: str) -> bool:
    return word.isascii() and word[0].isupper()
