"""Whether an event's chain tells a reader of one happening, or is only true."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence

from corefweave.components.days import OPENING_SENTENCES
from corefweave.components.entities import Traits
from corefweave.components.events import Arguments
from corefweave.text.collection import Collection

LEAST_ANCHORED = 0.6  # of its documents
LEAST_EVENTS = 0.2  # of its nouns
LEAST_REPEATED = 0.7  # of a sentence's words

Found = Mapping[int, Arguments]  # by the mentions of one chain


class NewsValue:
    """`names` has each mention's chain, and `named` the chains that have a name."""

    def __init__(
        self,
        collection: Collection,
        traits: Sequence[Traits],
        names: Sequence[str],
        named: Container[str],
    ) -> None:
        self._collection, self._traits, self._names, self._named = collection, traits, names, named

    def is_news(self, found: Found, lemma: str) -> bool:
        language = self._collection.language
        if lemma in language.light_events or self._is_thing(found):
            return False
        if lemma in language.recurring_events and not self._is_one_occasion(found):
            return False
        if lemma in language.personal_events and not self._has_one_bearer(found):
            return False
        is_stated = any(a.when or self._traits[n].role == "main clause" for n, a in found.items())
        openings = self._documents(filter(self.is_in_opening, found))
        # A publisher pastes the same background into each report, which makes no second witness.
        if len(self._documents(found)) == 1 or self._is_one_sentence(found):
            return is_stated and bool(openings)
        parties = self._counts({n: self._names_of(told.entities) for n, told in found.items()})
        is_shared = len(openings) > 1 or max(parties.values(), default=0) > 1
        return (is_stated or bool(openings)) and is_shared and self._is_anchored(found)

    def is_in_opening(self, mention: int) -> bool:
        sentence = self._collection.mentions[mention].sentence
        return self._collection.sentences[sentence].position < OPENING_SENTENCES

    def _is_thing(self, found: Found) -> bool:
        """As entities, its nouns are hardly ever taken for events: "desktop search"."""
        mentions, beside = self._collection.mentions, self._collection.sentence_mentions
        types = [
            self._traits[other].type
            for number in found
            for other in beside[mentions[number].sentence]
            if mentions[other].kind == "entity"
            and self._traits[other].head == self._traits[number].head
        ]
        return 2 * len(types) > len(found) and types.count("event") < LEAST_EVENTS * len(types)

    def _has_one_bearer(self, found: Found) -> bool:
        bearers = self._counts({n: self._names_of(told.patients) for n, told in found.items()})
        return max(bearers.values(), default=0) > LEAST_ANCHORED * len(self._documents(found))

    def _is_one_occasion(self, found: Found) -> bool:
        """Half of its articles give one opponent, score or day."""
        marks = {
            number: [*self._names_of(arguments.opponents), arguments.score, arguments.when]
            for number, arguments in found.items()
        }
        return 2 * max(self._counts(marks).values(), default=0) >= len(self._documents(found))

    def _is_anchored(self, found: Found) -> bool:
        """Most of its articles name one same party or place as they tell of it."""
        mentions, beside = self._collection.mentions, self._collection.sentence_mentions
        company = self._counts({n: self._names_of(beside[mentions[n].sentence]) for n in found})
        return max(company.values(), default=0) > LEAST_ANCHORED * len(self._documents(found))

    def _is_one_sentence(self, found: Found) -> bool:
        sentences, mentions = self._collection.sentences, self._collection.mentions
        first, *others = (set(sentences[mentions[n].sentence].words) for n in found)
        return all(
            len(first & words) >= LEAST_REPEATED * min(len(first), len(words)) for words in others
        )

    def _names_of(self, mentions: Iterable[int]) -> list[str]:
        names = (self._names[n] for n in mentions if self._traits[n].type != "time")
        return [name for name in names if name in self._named]

    def _documents(self, mentions: Iterable[int]) -> set[int]:
        return {self._collection.mentions[number].document for number in mentions}

    def _counts(self, marks: Mapping[int, Iterable[Hashable]]) -> dict[Hashable, int]:
        """The number of documents for each mark that mentions have."""
        bearers = defaultdict(list)
        for mention, of_mention in marks.items():
            for mark in filter(None, of_mention):
                bearers[mark].append(mention)
        return {mark: len(self._documents(mentions)) for mark, mentions in bearers.items()}
