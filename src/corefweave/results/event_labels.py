"""An event's label: the headline, clause or phrase that tells of it best, copied from the text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corefweave.components.entities import Traits
from corefweave.components.events import Arguments, phrase_of
from corefweave.documents import Span
from corefweave.text.collection import Collection

LONGEST = 20  # words
# Such a verb's clause says the same without the rest of its sentence.
FREE_ROLES = "main clause", "conjunct", "relative clause"
TRAILING_ROLES = "oblique", "complement", "object", "conjunct"


class Excerpt(NamedTuple):
    span: Span
    clarity: float  # 1 for a sentence that is about the event, and less for a part of one


def excerpt(
    collection: Collection, traits: Sequence[Traits], number: int, found: Arguments
) -> Excerpt:
    """The clearest run of words around one mention that is short enough."""
    text = collection.documents[collection.mentions[number].document].text
    options = _Excerpts(collection, traits, number, found)
    fitting = (option for option in options if len(text[slice(*option.span)].split()) <= LONGEST)
    return next(fitting, Excerpt(traits[number].core, 0))


def noun_phrase(collection: Collection, traits: Sequence[Traits], number: int) -> Span:
    """Of a trigger that is a noun: from its determiner to its end."""
    (start, end), phrase = collection.mentions[number].span, phrase_of(collection, traits, number)
    return (start if phrase is None else min(start, collection.mentions[phrase].span[0])), end


class _Excerpts:
    """From the clearest down. A clause that is denied, proposed or only reported keeps the words
    before it, without which it would read as a fact."""

    def __init__(
        self, collection: Collection, traits: Sequence[Traits], number: int, found: Arguments
    ) -> None:
        self._collection, self._number = collection, number
        self._traits, self._trigger, self._found = traits, traits[number], found
        self._own, self._mentions = collection.mentions[number], collection.mentions
        self._sentence = collection.sentences[self._own.sentence]
        self._beside = collection.sentence_mentions[self._own.sentence]

    def __iter__(self) -> Iterator[Excerpt]:
        trigger, sentence = self._trigger, self._sentence
        whole = sentence.offsets[0], sentence.ends[-1 - (sentence.words[1:][-1:] == (".",))]
        starts = [self._mentions[n].span[0] for n in (*self._found.agents, *self._found.patients)]
        ends = sorted(self._ends(trigger.head, self._own.span[1]), reverse=True)
        if trigger.form == "noun":
            start, _ = noun_phrase(self._collection, self._traits, self._number)
            yield from (Excerpt((start, end), 0.6) for end in ends)
            return
        is_main, start = trigger.role == "main clause", min([*starts, self._own.span[0]])
        is_free = trigger.role in FREE_ROLES and trigger.mood == "asserted"
        if is_main:
            yield Excerpt(whole, 1)
        if is_free and start < self._own.span[0]:
            yield from (Excerpt((start, end), 0.8) for end in ends)
        yield Excerpt(whole, 0.5)
        yield from (Excerpt((whole[0], end), 0.4) for end in ends)
        yield from (Excerpt((self._own.span[0], end), 0.1) for end in ends)

    def _ends(self, head: int, end: int) -> set[int]:
        """Where it may stop: after the trigger, or after any phrase that hangs from that."""
        ends, heads = {end}, {head}
        for number in self._beside:
            other, (start, stop) = self._traits[number], self._mentions[number].span
            hangs = other.governor in heads and other.role in TRAILING_ROLES
            if start >= end and (hangs or number in self._found.patients):
                ends.add(stop)
                heads.add(other.head)
        return ends
