"""The names of bodies, places and things in a Russian text."""

from collections.abc import Sequence
from functools import cache

from corefweave.text.lang import ru_declension as declension
from corefweave.text.lang.ru_declension import stem
from corefweave.text.lang.ru_morphology import cases, is_known, is_tagged, lemma, with_tag
from corefweave.text.lang.ru_names.capitals import LONGEST, QUOTE, Capitals, is_place
from corefweave.text.names import FoundName, Name, Words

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
# Each is a country's even by itself.
_NATIONAL = frozenset(
    map(
        stem,
        "МИД МВД ЦИК Минобороны Минюст Минфин Минздрав Генпрокуратура Центробанк ЦБ Генштаб ВВС "
        "ВМС МЧС конгресс парламент правительство сенат".split(),
    )
)
_AGENCIES = "РИА", "ИА"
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


def is_common_name(name: Words) -> bool:
    return _COMMON.issuperset(name)


def is_national(name: Words) -> bool:
    is_local = stem("городской") in name
    return is_common_name(name) and not is_local and (len(name) > 1 or name[0] in _NATIONAL)


def body_at(
    sentence: int, words: Sequence[str], first: int, is_capital: Capitals
) -> list[FoundName]:
    """A body may be followed by its country, which is then a name of its own too."""
    if not (stop := _after_opening(words, first, is_capital)):
        return []
    head = lemma(words[stop - 1])
    is_body = head in BODIES or is_common_name(_key(words[first:stop]))
    while is_body and stop - first < LONGEST and _is_complement(words, stop):
        stop += 1
    country = stop
    if (is_body or head in PLACES) and is_capital(words, stop):
        stop += is_place(words[stop]) or _key([words[stop]]) in _synonyms()
    inside, before = words[first:stop], words[first - 1] if first else "."
    key = _key(inside[head in PLACES and country == first + 1 < stop :])  # "Республика Алтай"
    kind = _type(inside, before, key, head, is_body)
    is_acronym = len(inside) == 1 and inside[0].isupper() and key not in _synonyms()
    name = Name(_synonyms().get(key, key), is_acronym=is_acronym and kind != "place")
    label = " ".join(declension.phrase_in_nominative(inside))
    inner = body_at(sentence, words, country, is_capital) if is_body and country < stop else []
    return [FoundName(sentence, range(first, stop), kind, name, label, declension.CASES), *inner]


def _after_opening(words: Sequence[str], first: int, is_capital: Capitals) -> int | None:
    """Where a name's noun ends, with the adjectives before it. None if no name begins here."""
    word, is_name = words[first], is_capital(words, first)
    if (
        _is_adjective(word)
        and word[0].isupper()
        and (stop := _after_noun(words, first)) > first + 1
    ):
        noun = words[stop - 1]
        if not is_name and is_tagged(noun, "Name", "Surn"):
            return None
        if is_name or lemma(noun) in BODIES | PLACES or noun[0].isupper():
            return stop
    is_role = is_tagged(word, "anim") and not with_tag(word, "Geox", "Orgn")  # "Президент"
    is_lone_adjective = _is_adjective(word) and not with_tag(word, "NOUN")
    if not is_name or len(word) == 1 or (is_known(word) and (is_role or is_lone_adjective)):
        return None
    stop = first + 1
    while word.isascii() and stop < len(words) and _is_latin_capital(words[stop]):
        stop += 1
    return stop + (word in _AGENCIES and is_capital(words, stop))


def _type(inside: Sequence[str], before: str, key: Words, head: str, is_body: bool) -> str:
    if group := next((names for names in _SAME if key in _keys(names)), None):
        return "organization" if set(group) & set(_NO_PLACES) else "place"
    if head in PLACES or (len(inside) == 1 and lemma(before) in PLACES):
        return "place"
    if is_body:
        return "organization"
    if is_place(inside[-1]):
        return "place"
    is_thing = inside[0][-1].isdigit() or (_is_adjective(inside[0]) and len(inside) > 1)
    return "thing" if is_thing else "organization"


def _is_adjective(word: str) -> bool:
    return is_tagged(word, "ADJF", "PRTF") and not word.isupper()


def quoted_at(sentence: int, words: Sequence[str], opening: int) -> list[FoundName]:
    if words[opening] != QUOTE or QUOTE not in words[opening + 2 : opening + LONGEST + 1]:
        return []
    span = range(opening + 1, words.index(QUOTE, opening + 2))
    inside, before = words[span.start : span.stop], words[opening - 1] if opening else "."
    is_plain = all(w[0].isalnum() and not is_tagged(w, "VERB", "NPRO") for w in inside[1:])
    if not (inside[0][0].isupper() and is_plain) or before == ":" or is_tagged(inside[0], "NPRO"):
        return []
    kind = "organization" if lemma(before) in BODIES or len(inside) < 3 else "thing"
    # After a noun such as "компания", the name stays in the nominative.
    label = inside if lemma(before) in BODIES else declension.phrase_in_nominative(inside)
    key = _key(inside)
    is_country = len(inside) == 1 and is_place(inside[0])  # the channel «Россия»
    name = Name((f'"{key[0]}',) if is_country else _synonyms().get(key, key))
    return [FoundName(sentence, span, kind, name, " ".join(label), declension.CASES)]


def _key(words: Sequence[str]) -> Words:
    found = (w if _is_acronym(w) or not is_known(w) else _lemma(w) for w in words if w[0].isalnum())
    return tuple(stem(word) for word in found if word.lower() not in ("и", "по") and stem(word))


def _is_acronym(word: str) -> bool:
    """Not a town in a dateline's capitals."""
    return word.isupper() and not (len(word) > 4 and is_place(word))


def _lemma(word: str) -> str:
    return next((reading.normal_form for reading in with_tag(word, "Geox")), lemma(word))


@cache
def _keys(names: tuple[str, ...]) -> list[Words]:
    return [_key(name.split()) for name in names]


@cache
def _synonyms() -> dict[Words, Words]:
    return {other: first for first, *rest in map(_keys, _SAME) for other in rest}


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
