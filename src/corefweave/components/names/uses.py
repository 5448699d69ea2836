"""A use of a name: one document's entity that has it, with what the document says around it."""

import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from corefweave.components.entities import Entity, Traits
from corefweave.components.state import State
from corefweave.storage.sharing import recent
from corefweave.text.dates import document_dates
from corefweave.text.lang import Language
from corefweave.text.names import Words, fold

MOST_DESCRIBED = 8  # of an entity's mentions; the later ones add little
MOST_SENTENCES = 3
MOST_NEIGHBOURS = 30
WORDS_AFTER = 6
CONTEXTS_KEPT = 4096  # each takes 4 KB


class Context(NamedTuple):
    """None of it has a word of the entity's own names."""

    neighbours: frozenset[str]  # the names in the document
    associates: frozenset[str]  # those in the sentence that introduces it
    words: frozenset[str]  # of its first sentences, and of the document's first
    descriptions: frozenset[str]  # its titles, and the nouns that it is called
    age: int | None


class Surroundings:
    """What a collection says around its named entities."""

    def __init__(self, state: State, traits: Sequence[Traits], types: Mapping[Entity, str]) -> None:
        self.collection, self.traits = state.collection, traits
        self.language = state.collection.language
        self.stories: Sequence[Hashable] = state.document_attributes["subtopic"]
        dates = document_dates(self.collection.documents)
        self.dates = [dates.get(document.id) for document in self.collection.documents]
        self._names: dict[int, Counter[str]] = defaultdict(Counter)
        self._keys = [""] * len(traits)  # of each mention's entity
        for entity, kind in types.items():
            name = entity.fullest
            key = sys.intern(self.language.surname(name) if kind == "person" else " ".join(name))
            self._names[entity.document][key] += len(entity.mentions)
            for mention in entity.mentions:
                self._keys[mention] = key
        self.context = recent(self._context, CONTEXTS_KEPT)

    @cached_property
    def frequencies(self) -> Counter[str]:
        """How many documents have each name and lemma."""
        counts: Counter[str] = Counter()
        for number, run in enumerate(self.collection.document_sentences):
            words = {word for n in run for word in self.collection.sentences[n].words}
            counts.update({*self.language.content_lemmas(words), *self._names[number]})
        return counts

    def _context(self, entity: Entity) -> Context:
        collection, own = self.collection, {word for name in entity.names for word in name}
        sentences = [*dict.fromkeys(collection.mentions[n].sentence for n in entity.mentions)]
        read = {*sentences[:MOST_SENTENCES], collection.document_sentences[entity.document][0]}
        lemmas = self.language.content_lemmas(
            word for n in read for word in collection.sentences[n].words if fold(word) not in own
        )
        introduction = collection.mentions[entity.first_called(entity.fullest)].sentence
        beside = (self._keys[number] for number in collection.sentence_mentions[introduction])
        names = (name for name, _ in self._names[entity.document].most_common(MOST_NEIGHBOURS))
        described = [n for m in entity.mentions[:MOST_DESCRIBED] for n in (m, *self._apposed(m))]
        ages = (self.language.read_age(*self._phrase(n)) for n in described)
        neighbours, associates = (
            frozenset(name for name in some if name and own.isdisjoint(name.split()))
            for some in (names, beside)
        )
        return Context(
            neighbours,
            associates,
            frozenset(lemmas),
            frozenset(noun for n in described for noun in self._nouns(n) if fold(noun) not in own),
            next((age for age in ages if age is not None), None),
        )

    def around_name(self, number: int) -> tuple[Sequence[str], Sequence[str]]:
        """The words of its phrase before the name, and a few of the sentence after it."""
        mention, (start, end) = self.collection.mentions[number], self.traits[number].core
        sentence = self.collection.sentences[mention.sentence]
        inside = range(mention.words.start, mention.words.stop)
        first = sum(sentence.offsets[place] < start for place in inside) + inside.start
        stop = sum(sentence.offsets[place] < end for place in inside) + inside.start
        return sentence.words[inside.start : first], sentence.words[stop : stop + WORDS_AFTER]

    def _apposed(self, number: int) -> Iterator[int]:
        """Such as "a baker" in "Ann Lee, a baker" and "Ann Lee is a baker", which no chain has."""
        mine = self.traits[number]
        for other in self.collection.sentence_mentions[self.collection.mentions[number].sentence]:
            theirs = self.traits[other]
            is_said_of = theirs.governor == mine.head and theirs.role == "apposition"
            is_governor = mine.governor == theirs.head and mine.role in ("apposition", "subject")
            if (is_said_of or is_governor) and theirs.form == "noun" and theirs.type == mine.type:
                yield other

    def _phrase(self, number: int) -> tuple[Sequence[str], Sequence[str]]:
        mention = self.collection.mentions[number]
        words, stop = self.collection.sentences[mention.sentence].words, mention.words.stop
        start = mention.words.start
        while start > 1 and words[start - 1] == "-":  # a reader may begin inside "21-year-old"
            start -= 2
        return words[start:stop], words[stop : stop + WORDS_AFTER]

    def _nouns(self, number: int) -> list[str]:
        traits, mention = self.traits[number], self.collection.mentions[number]
        if traits.form == "pronoun":
            return []
        words = self.collection.mention_words(mention)
        if traits.name:
            words = tuple(w for w in words if w[0].isalpha() and fold(w) not in traits.name)
        nouns = self.language.content_lemmas(words[-1:])
        return [noun for noun in nouns if not self.language.is_courtesy(noun)]


@dataclass(eq=False, slots=True)
class Use:
    entity: Entity
    name: Words  # the one of its names that it is linked by
    type: str  # as all the uses of that name suggest
    surroundings: Surroundings

    @property
    def language(self) -> Language:
        return self.surroundings.language

    @property
    def document(self) -> int:
        return self.entity.document

    @property
    def story(self) -> Hashable:
        return self.surroundings.stories[self.entity.document]

    @property
    def mention(self) -> int:
        return self.entity.first_called(self.name)

    @property
    def context(self) -> Context:
        return self.surroundings.context(self.entity)

    @property
    def followed_by(self) -> Words:
        """The name after its comma, unless the two are in a list: Texas, of "Paris, Texas"."""
        _, after = self.surroundings.around_name(self.mention)
        return self.language.qualifier(after)

    @property
    def preceded_by(self) -> Words:
        """The names and their adjectives in its phrase: "Germany's Green Party"."""
        before, _ = self.surroundings.around_name(self.mention)
        capitals = [word for word in before if word[0].isupper()]
        return self.language.read_name((), capitals, False).words if capitals else ()
