"""The cases of Russian names: keys that no ending changes, and the nominative for a label.

Most surnames in the news are in no dictionary, so they are declined by their endings.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from corefweave.text.lang import ru_morphology as morphology
from corefweave.text.names import fold

MASCULINE, FEMININE = "masculine", "feminine"
CASES = frozenset("nomn gent datv accs ablt loct".split())
SHORTEST_STEM = 3
_ENDING = re.compile(r"(ого|его|ому|ему|[оеыи]м|[аеиоуыьюя])$")
_NATIVE = re.compile(r".{2,}(ов|ев|ин|ын|ск|цк)$")
# What the stem ends with, the gender, the nominative's ending, and every ending with its cases.
_DECLENSIONS = (
    ("[оеё]в|[иы]н", MASCULINE, "", "-:nomn а:gent,accs у:datv ым:ablt ом:ablt е:loct"),
    ("[оеё]в|[иы]н", FEMININE, "а", "а:nomn ой:gent,datv,ablt,loct у:accs"),
    ("[сц]к", MASCULINE, "ий", "ий:nomn ого:gent,accs ому:datv им:ablt ом:loct"),
    ("[сц]к|[нвл]", FEMININE, "ая", "ая:nomn ой:gent,datv,ablt,loct ую:accs"),
    ("[нвл]", MASCULINE, "ый", "ый:nomn ого:gent,accs ому:datv ым:ablt"),
    ("[б-джзк-нп-тф-щ]", MASCULINE, "", "-:nomn а:gent,accs у:datv ом:ablt ем:ablt е:loct"),
    ("[лнрт]", MASCULINE, "ь", "ь:nomn я:gent,accs ю:datv ем:ablt е:loct"),
    ("[аеи]", MASCULINE, "й", "й:nomn я:gent,accs ю:datv ем:ablt"),
    ("[б-джзк-нп-тф-щ]", None, "а", "а:nomn ы:gent и:gent е:datv,loct у:accs ой:ablt"),
)


class Form(NamedTuple):
    nominative: str
    gender: str | None  # None if it can be either
    cases: frozenset[str]


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Endings are cut until none is left, since a nominative may end like another case."""
    folded = fold(word)
    while not word.isupper() and (found := _ENDING.search(folded[SHORTEST_STEM:])):
        folded = folded[: -len(found[0])]
    return folded


def surname_key(nominative: str, gender: str | None) -> str:
    """Иванов and Иванова differ; Меркель has one form."""
    key = stem(nominative.capitalize())
    return key + "а" * bool(gender == FEMININE and _NATIVE.match(key) and nominative[-1] in "ая")


def given_forms(word: str, *tags: str) -> list[Form]:
    """As a given name or a patronymic, by the dictionary, the likeliest first."""
    found: dict[tuple[str, str | None], set[str]] = {}
    for reading in morphology.with_tag(word, *tags):
        if reading.tag.number == "sing" and (nominative := reading.inflect({"nomn"})):
            gender = {"masc": MASCULINE, "femn": FEMININE}.get(str(reading.tag.gender))
            spelt = morphology.spelt_as(word, nominative.word)
            found.setdefault((spelt, gender), set()).add(morphology.case_of(reading))
    forms = (Form(*key, frozenset(cases)) for key, cases in found.items())
    return sorted(forms, key=lambda form: form.cases == CASES)  # "Анне" is rarely a nominative


@lru_cache(maxsize=1 << 16)
def surname_forms(word: str) -> list[Form]:
    """The likeliest first. Last, a name that does not decline: any woman's, if it is foreign."""
    forms = []
    for ending, gender, nominative, table in _DECLENSIONS:
        for entry in table.split():
            suffix, cases = entry.lstrip("-").split(":")
            if found := re.fullmatch(f"(.+(?:{ending})){suffix}", word):
                forms.append(Form(found[1] + nominative, gender, frozenset(cases.split(","))))
    is_native = _NATIVE.match(stem(word)) and word[-1] not in "вни"
    fixed = Form(word, None if word[-1] in "еиоуэю" or not forms else FEMININE, CASES)
    known = {morphology.spelt_as(word, r.normal_form) for r in morphology.readings(word)[:1]}
    forms = [*forms, *[fixed] * (not is_native or not forms)]
    return sorted(forms, key=lambda form: not (morphology.is_known(word) and form[0] in known))


def person_forms(words: Sequence[str]) -> Iterator[tuple[list[str], Form]]:
    """The readings of a whole name whose words agree: their nominatives, its gender and cases."""
    word, *rest = words
    is_given = morphology.is_known(word) and (rest or not is_surname(word))
    forms = given_forms(word, "Name", "Patr") if is_given else []
    if len(word) == 1 or not word[0].isupper() or word.isascii():
        forms = [Form(word, None, CASES)]
    elif not forms or (rest and is_surname(word)):
        forms += [Form(word, None, CASES)] if rest and word[-1] not in "аыуемй" else []
        forms += [*surname_forms(word), *[Form(word, None, CASES)] * bool(rest)]
    later = list(person_forms(rest)) if rest else [([], Form("", None, CASES))]
    for form in forms:
        for nominatives, other in later:
            if len({form.gender, other.gender} - {None}) < 2 and form.cases & other.cases:
                whole = Form("", form.gender or other.gender, form.cases & other.cases)
                yield [form.nominative, *nominatives], whole


def is_surname(word: str) -> bool:
    return not morphology.is_tagged(word, "Name", "Patr") or morphology.is_tagged(word, "Surn")


def phrase_in_nominative(words: Sequence[str]) -> list[str]:
    """Its first noun and the adjectives before it. What follows depends on the noun, and stays."""
    for place, word in enumerate(words):
        before = words[:place]
        nouns = [
            noun
            for noun in morphology.with_tag(word, "NOUN")
            if all(morphology.case_of(noun) in morphology.cases(w, "ADJF", "PRTF") for w in before)
        ]
        following = words[place + 1 : place + 2]
        is_adjective = morphology.is_tagged(word, "ADJF", "PRTF")
        if is_adjective and any(morphology.with_tag(w, "NOUN", "ADJF") for w in following):
            continue
        if not nouns or word.isupper() or morphology.is_tagged(word, "CONJ", "PREP", "NPRO"):
            break
        noun = next((noun for noun in nouns if "Geox" in noun.tag), nouns[0])
        wanted = {"nomn", noun.tag.number, noun.tag.gender if "sing" in noun.tag else None} - {None}
        forms = [_first_form(earlier, wanted) for earlier in before]
        head = (noun.inflect({"nomn"}) or noun).word
        return [*map(morphology.spelt_as, words, [*forms, head]), *words[place + 1 :]]
    return list(words)


def _first_form(adjective: str, wanted: set[str | None]) -> str:
    forms = (reading.inflect(wanted) for reading in morphology.with_tag(adjective, "ADJF", "PRTF"))
    return next((form.word for form in forms if form), adjective.lower())
