"""The triggers that head a noun phrase, with what the text says of which event is meant."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from corefweave.components.entities import Traits
from corefweave.components.events import SentenceEvents
from corefweave.components.groups import commonest
from corefweave.components.state import State
from corefweave.storage.columns import Column
from corefweave.text.names import fold, is_headline


class EventWording(NamedTuple):
    """The same for "the Mueller probe" and "Robert Mueller's probe"."""

    noun: str  # empty if it is part of a name
    modifiers: frozenset[str | int]  # lemmas, countries' ids and the numbers of other named chains

    def is_nested_with(self, other: "EventWording") -> bool:
        return self.modifiers <= other.modifiers or other.modifiers <= self.modifiers


class EventNoun(NamedTuple):
    mention: int
    wording: EventWording
    document: int
    chain: int  # that the reader gave its phrase, as an entity
    story: Hashable
    day: date | None  # of its document
    year: int | None  # as its phrase or its sentence gives it
    has_title: bool  # a name or a number
    has_year: bool
    is_known: bool  # "the Senate vote", with nothing after it to say which
    is_one_of_several: bool  # "a Senate vote", "the first Senate vote", "the Senate vote on Monday"


class _Phrase(NamedTuple):
    first: str  # its first word, in lower case
    noun: str  # empty if it is part of a name
    names: list[str | int]
    others: list[str]  # its words outside those
    after: list[Traits]  # the mentions that follow the noun, and depend on it


class EventNouns:
    def __init__(self, state: State, traits: Sequence[Traits]) -> None:
        self._collection, self._traits = state.collection, traits
        self._chains, self._stories = state.chains().data, state.document_attributes["subtopic"]
        self._dates = state.document_attributes["date"]
        homes = state.document_attributes["country"]
        usual = commonest(homes)
        self._homes = [home or usual for home in homes]
        named, items = (state.mention_attributes[key] for key in ("named", "wikidata"))
        countries = {chain: item for chain, item in zip(named, items, strict=True) if item}
        names = state.mention_attributes["name"]
        self._named = Column(  # what each mention names: a country, a chain or None
            countries.get(chain, chain) if chain >= 0 and name else None
            for chain, name in zip(named, names, strict=True)
        )
        uses = Counter(use for use in zip(names, self._named, strict=True) if use[1] is not None)
        self._by_word: dict[tuple[str, ...], str | int | None] = {}
        for (name, chain), _ in uses.most_common():
            self._by_word.setdefault(name, chain)

    def __iter__(self) -> Iterator[EventNoun]:
        mentions, traits = self._collection.mentions, self._traits
        for numbers in self._collection.sentence_mentions:
            entities = {traits[n].head: n for n in numbers if mentions[n].kind == "entity"}
            for number in (n for n in numbers if mentions[n].kind == "event"):
                if traits[number].form == "noun" and traits[number].head in entities:
                    yield self._read(number, entities)

    def _read(self, number: int, entities: Mapping[int, int]) -> EventNoun:
        collection, language = self._collection, self._collection.language
        entity = entities[self._traits[number].head]
        mention, phrase = collection.mentions[entity], self._phrase(entity, entities)
        day = self._dates[mention.document]
        years = [int(word) for word in phrase.others if word.isdecimal() and len(word) == 4]
        capitals_tell = not is_headline(collection.sentences[mention.sentence].words)
        has_capital = capitals_tell and bool(language.name_lemmas(phrase.others))
        has_title = bool(phrase.names or years or has_capital)
        is_one_of_several = self._is_one_of_several(
            phrase, self._traits[entity].plural and not years
        )
        if phrase.noun:
            is_definite = phrase.first in language.articles
        else:
            is_definite = self._traits[entity].type == "event" and capitals_tell
            is_definite &= mention.words.start > 0
        return EventNoun(
            number,
            self._wording(phrase, self._homes[mention.document]),
            mention.document,
            self._chains[entity],
            self._stories[mention.document],
            day,
            year=years[0] if years else self._stated_year(number, day) if has_title else None,
            has_title=has_title,
            has_year=bool(years),
            is_known=has_title and is_definite and not (phrase.after or is_one_of_several),
            is_one_of_several=is_one_of_several,
        )

    def _phrase(self, entity: int, entities: Mapping[int, int]) -> _Phrase:
        mentions, traits = self._collection.mentions, self._traits
        (start, end), head = mentions[entity].span, traits[entity].head
        sentence = self._collection.sentences[mentions[entity].sentence]
        text = self._collection.documents[mentions[entity].document].text
        names = {
            self._named[n]: traits[n].core if n == entity else mentions[n].span
            for at, n in entities.items()
            if start <= at < end
            and self._named[n] is not None
            and not text[slice(*traits[n].core)].islower()
        }
        inside = mentions[entity].words
        words = {
            at: word
            for at, word in zip(sentence.offsets[inside], sentence.words[inside], strict=True)
            if not any(first <= at < last for first, last in names.values())
        }
        first, noun = sentence.words[inside.start].lower(), words.pop(head, "")
        after = [
            traits[n] for at, n in entities.items() if at >= end and traits[n].governor == head
        ]
        complements = [other for other in after if other.role not in ("conjunct", "apposition")]
        return _Phrase(first, noun, list(names), list(words.values()), complements)

    def _wording(self, phrase: _Phrase, home: str | None) -> EventWording:
        """Without a name, "the 2016 election" is that of its article's country."""
        language = self._collection.language
        words = list(filter(language.is_content, phrase.others))
        # The reader does not always find the name before a noun.
        missed = {w: self._by_word.get((fold(w),)) for w in words if w[0].isupper()}
        names = [*phrase.names, *(name for name in missed.values() if name is not None)]
        lemmas = [language.lemma(word) for word in words if missed.get(word) is None]
        modifiers = frozenset([*(names or filter(None, [home])), *lemmas])
        return EventWording(phrase.noun and language.lemma(phrase.noun), modifiers)

    def _is_one_of_several(self, phrase: _Phrase, is_plural: bool) -> bool:
        language = self._collection.language
        selectors = language.time_modifiers | language.ordinals | language.day_words
        return (
            phrase.first in language.determiners - language.articles
            or bool(is_plural and phrase.noun)
            or any(word.lower() in selectors for word in phrase.others)
            or any(t.type == "time" or (t.type == "place" and t.name) for t in phrase.after)
        )

    def _stated_year(self, number: int, today: date | None) -> int | None:
        sentence = self._collection.mentions[number].sentence
        when = (
            SentenceEvents(self._collection, self._traits, sentence, today).arguments(number).when
        )
        return when.year if when else None
