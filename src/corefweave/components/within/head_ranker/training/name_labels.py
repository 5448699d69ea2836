"""What a text's names add to its labels, and the conventions that all corpora are brought to.

A party is an organization under any of its names. A plural or a title is no person's name. A name
before a noun is a mention, and so is a country's adjective there.
"""

from collections.abc import Sequence

from corefweave.components.within.head_ranker.labels import UNKNOWN
from corefweave.components.within.head_ranker.training.examples import CHAIN, Example, Name
from corefweave.components.within.head_ranker.training.lexicon import (
    EVENT_NOUNS,
    PARTIES,
    PARTY_ADJECTIVES,
)
from corefweave.text.lang import Language
from corefweave.text.names import is_headline

_PARTY_PLURALS = {name[-1] for name in PARTIES}


def label_names(
    example: Example, names: Sequence[tuple[int, int, str | None]], language: Language
) -> None:
    """`names` are all that the text has, unless its mentions have labelled them already."""
    words = example.words
    for first, stop, kind in names:
        first += words[first].lower() in language.articles
        is_other = kind in (None, "thing") and stop - first == 1
        is_adjective = is_other and _is_before_noun(words, stop, language)
        if first < stop and not is_adjective:
            _label_name(example, words, first, stop, kind, language)
    name_at = {word: name for name in example.names() for word in range(name.first, name.stop)}
    for sentence, start in zip(example.sentences, example.starts, strict=False):
        for place in range(start, start + len(sentence)):
            if place not in name_at:
                _label_common_word(example, words, place, language)
            if not is_headline(sentence):
                _label_group(example, words, place, name_at.get(place), language)
    _share_chains(example, words, language)


def _label_name(
    example: Example,
    words: Sequence[str],
    first: int,
    stop: int,
    kind: str | None,
    language: Language,
) -> None:
    head = first + language.phrase_head(words[first:stop])
    if kind == "person":
        head = max((n for n in range(first, stop) if words[n][0].isalnum()), default=head)
    elif not words[head][0].isupper() and words[head] in language.small_words and head > first:
        head -= 1  # "Marks and Spencer" is no coordination
    chains = [c for n in (head, *range(first, stop)) if (c := example.get(n, "chain")) is not None]
    example.labels[first:head] = UNKNOWN
    for word in range(first, head):
        example.set(word, entity=0)
    if kind == "thing" and not EVENT_NOUNS.isdisjoint(words[first:stop]):
        kind = "event"
    kind = example.get(head, "type") or kind
    example.set(head, entity=1, form="name", type=kind, core_start=first, core_end=stop - 1)
    example.set(head, chain=next(iter(chains), None), plural=False if kind == "person" else None)
    if (example.get(head, "start") or 0) > first:
        example.set(head, start=first)


def _label_common_word(
    example: Example, words: Sequence[str], place: int, language: Language
) -> None:
    """So that a text with only its names labelled shows what is no name, too."""
    word = words[place]
    is_head = example.get(place, "chain") is not None
    if is_head and word.islower() and language.is_content(word) and not example.get(place, "form"):
        example.set(place, form="noun")
    is_small = not word[0].isalnum() or word in language.articles or word in language.prepositions
    if is_small and example.get(place, "entity") is None:
        example.set(place, entity=0)


def _label_group(
    example: Example, words: Sequence[str], place: int, name: Name | None, language: Language
) -> None:
    """At the last word of a party, a nationality, a class of people or a bare title."""
    word, is_person = words[place], example.get(place, "type") == "person"
    if not word[0].isupper() or (name and name.stop != place + 1):
        return
    first = (
        name.first if name else place - (tuple(words[place - 1 : place + 1]) in language.demonyms)
    )
    wording, is_modifier = (
        tuple(words[first : place + 1]),
        _is_before_noun(words, place + 1, language),
    )
    whole = {"entity": 1, "form": "name", "core_start": first, "core_end": place}
    alone = whole | {"start": first, "role": "modifier", "plural": False}
    is_plural = word.endswith("s") and not word.endswith("es")  # not "Philippines"
    if word in _PARTY_PLURALS:
        example.set(place, **whole, type="organization", plural=True)
    elif is_modifier and wording in PARTY_ADJECTIVES:
        example.set(place, **alone, type="organization")
    elif is_modifier and wording in language.demonyms and not is_person:
        example.set(place, **alone, type="place")
    elif is_plural and (*wording[:-1], word[:-1]) in language.demonyms:
        example.set(place, entity=1, form="noun", type="person", plural=True)
    elif is_person and example.get(place, "plural"):
        example.set(place, form="noun")
    elif language.is_title(word.removesuffix("s")) and _is_bare(example, words, place, name):
        example.set(place, form="noun", type="person", plural=not language.is_title(word))


def _is_bare(example: Example, words: Sequence[str], place: int, name: Name | None) -> bool:
    """Whether a title is a mention by itself: "the President", but not "Mr King"."""
    if name:
        return name.type == "person" and words[name.first - 1].lower() == "the"
    following = words[place + 1 : place + 2] or ["."]
    return example.get(place, "chain") is not None and not following[0][0].isupper()


def _is_before_noun(words: Sequence[str], place: int, language: Language) -> bool:
    following = words[place] if place < len(words) else "."
    return (
        following.isalpha() and language.is_content(following) and not language.is_past(following)
    )


def _share_chains(example: Example, words: Sequence[str], language: Language) -> None:
    """A name has the chain of its wording, and a country's adjective one of its own."""
    names = [(tuple(words[name.first : name.stop]), name.head) for name in example.names()]
    chains = {w: chain for w, head in names if (chain := example.get(head, "chain")) is not None}
    fresh = int(example.labels[:, CHAIN].max(initial=UNKNOWN)) + 1
    for wording, head in names:
        if example.get(head, "chain") is None and fresh > 0:
            if wording in language.demonyms:
                chains.setdefault(wording, fresh + len(chains))
            example.set(head, chain=chains.get(wording))
