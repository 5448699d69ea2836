"""Putting a name in an English pronoun's place. Where the grammar is unsure, nothing is changed."""

from collections.abc import Callable, Sequence

from corefweave.text.lang.base import Referent

OF_A_PERSON = frozenset("he him his she her hers".split())
OF_OTHERS = frozenset("it its they them their theirs".split())
POSSESSIVES = frozenset("his hers its their theirs".split())
CONTRACTIONS = {"ll": "will", "re": "are", "ve": "have"}
MODALS = frozenset("will would can could may might must shall should".split())
ADVERBS = frozenset("not never also already just now still always often since then ever".split())
OBJECT_STARTS = frozenset("a an the his her its their my our your that it him them me us".split())
NEVER_PASSIVE = frozenset("been got had become come arrived died resigned fallen risen".split())
SAME_IN_THE_PAST = frozenset("put cut set let hit quit run come become read hurt shut".split())
NOT_AFTER_A_NAME = frozenset("who both all each two three four himself herself /".split())

Lemma = Callable[[str], str]


def in_place_of(
    words: Sequence[str], place: int, referent: Referent, is_possessive: bool, lemma: Lemma
) -> tuple[str, int] | None:
    pronoun, name = words[place].lower(), referent.name
    before, after = ([w.lower() for w in part] for part in (words[:place], words[place + 1 :]))
    is_one_person = referent.type == "person" and not referent.plural
    fitting = (
        OF_A_PERSON | OF_OTHERS
        if referent.type is None
        else OF_A_PERSON
        if is_one_person
        else OF_OTHERS
    )
    is_either = any(
        near[:1] in (["or"], ["/"]) and OF_A_PERSON.intersection(near[1:2])
        for near in (after, before[::-1])
    )
    if pronoun not in fitting or is_either or NOT_AFTER_A_NAME.intersection(after[:1]):
        return None
    if pronoun in POSSESSIVES or (pronoun == "her" and is_possessive):
        if name.endswith("'s") or name.endswith("’s"):
            return name, 1  # "McDonald's"
        return name + ("'" if referent.plural and name.endswith("s") else "'s"), 1
    is_contracted = after[:1] == ["'"] and bool(
        CONTRACTIONS.keys() & after[1:2] or after[1:2] in (["s"], ["d"])
    )
    verb = _spelt_out(after[1], after[2:], lemma) if is_contracted else _next(after)[0]
    if is_contracted and not verb:
        return None
    if pronoun in ("they", "it") and referent.plural != (pronoun == "they"):
        shows_number = verb in ("was", "were", "are", "is", "has") or verb.endswith("s")
        if shows_number or (lemma(verb) == verb and verb not in MODALS and verb.isalpha()):
            return None  # "they say" would become "Acme say"
    return (f"{name} {verb}", 3) if is_contracted else (name, 1)


def _next(words: Sequence[str]) -> list[str]:
    """The next two words, past any adverbs."""
    start = next(
        (n for n, w in enumerate(words) if w not in ADVERBS and w[-2:] != "ly"), len(words)
    )
    return [*words[start : start + 2], "", ""][:2]


def _spelt_out(ending: str, after: Sequence[str], lemma: Lemma) -> str:
    """Empty where it could be either, as in "she's charged" and "he'd put"."""
    if ending in CONTRACTIONS:
        return CONTRACTIONS[ending]
    word, following = _next(after)
    is_past = word in NEVER_PASSIVE or (lemma(word) != word and not word.endswith(("ing", "s")))
    if ending == "d":
        return "" if word in SAME_IN_THE_PAST else "had" if is_past or word == "better" else "would"
    if word in OBJECT_STARTS or word == "better" or not (is_past or word in SAME_IN_THE_PAST):
        return "is"
    return "has" if word in NEVER_PASSIVE or following in OBJECT_STARTS else ""
