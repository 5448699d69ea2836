"""An event chain's record: who, where and when, gathered from all its mentions."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from corefweave.components.entities import Traits
from corefweave.components.events import Arguments, SentenceEvents
from corefweave.results.labels import shortened
from corefweave.results.news_value import NewsValue
from corefweave.text.collection import Collection

MOST_PARTICIPANTS = 5
LEAST_SHARE = 0.2  # of the mentions of the leading participant, for another to be one
LONGEST_PART = 45  # characters of a participant in a label


class Record(NamedTuple):
    label: str
    participants: tuple[str, ...] = ()  # chains
    place: str | None = None
    when: str | None = None
    is_vague: bool = False  # a light word, or an event whose mentions do not say which it is


class _Tally(dict[str, int]):
    """A Counter takes longer to make than a lone mention takes to describe."""

    def add(self, keys: Iterable[str]) -> None:
        for key in keys:
            self[key] = self.get(key, 0) + 1

    def ranked(self) -> list[str]:
        return sorted(self, key=self.__getitem__, reverse=True)


class Recorder:
    """`names` has each mention's chain, and `labels` the label of each entity chain."""

    def __init__(
        self,
        collection: Collection,
        traits: Sequence[Traits],
        names: Sequence[str],
        labels: Mapping[str, str],
        dates: Mapping[str, date],
    ) -> None:
        self._collection, self._traits, self._names, self._labels = (
            collection,
            traits,
            names,
            labels,
        )
        self._named = {name for name, mention in zip(names, traits, strict=True) if mention.name}
        self._value = NewsValue(collection, traits, names, self._named)

        @lru_cache(maxsize=256)
        def events(sentence: int) -> SentenceEvents:
            document = collection.documents[collection.sentences[sentence].document]
            return SentenceEvents(collection, traits, sentence, dates.get(document.id))

        self._events = events

    def __call__(self, mentions: Sequence[int]) -> Record:
        found = {
            n: self._events(self._collection.mentions[n].sentence).arguments(n) for n in mentions
        }
        parties, places, times, triggers, forms = _Tally(), _Tally(), _Tally(), _Tally(), _Tally()
        for number, arguments in found.items():
            parties.add(self._chains([*arguments.agents, *arguments.patients, *arguments.others]))
            places.add(self._chains(arguments.places))
            times.add([arguments.when.text] if arguments.when and arguments.when.text else ())
            triggers.add([self._lemma(number)])
            forms.add([self._traits[number].form])
        least = LEAST_SHARE * max(parties.values(), default=0)
        participants = tuple(
            [c for c in parties.ranked()[:MOST_PARTICIPANTS] if parties[c] >= least]
        )
        place = max(places, key=lambda chain: (chain in self._named, places[chain]), default=None)

        def merit(number: int) -> float:
            """The mention that says most, in the chain's usual words."""
            arguments, trigger = found[number], self._traits[number]
            chains = [
                chain
                for part in (arguments.agents, arguments.patients)
                for chain in self._chains(part)[:1]
            ]
            told = sum(
                (1 + (chain in self._named)) * (1 + parties[chain] / len(mentions))
                for chain in chains
            )
            is_light = self._lemma(number) in self._collection.language.light_events
            is_stray = forms[trigger.form] < LEAST_SHARE * len(mentions)  # "to fraud"
            is_unreal = trigger.form == "verb" and trigger.mood != "asserted"
            return (
                (1 + told + (trigger.form == "verb") + 2 * self._value.is_in_opening(number))
                * (1 + triggers[self._lemma(number)] / len(mentions))
                / (1 + is_light + is_unreal + 2 * is_stray)
            )

        best = max(mentions, key=merit) if mentions[1:] else mentions[0]
        when = max(
            times,
            key=lambda text: (sum(n for t, n in times.items() if text.startswith(t)), len(text)),
            default=None,
        )
        is_told = when or {*participants, place} & self._named or len(participants) > 1
        is_vague = not (is_told and self._value.is_news(found, triggers.ranked()[0]))
        return Record(
            self._label(best, found[best], participants, place), participants, place, when, is_vague
        )

    def _label(
        self, number: int, found: Arguments, participants: Sequence[str], place: str | None
    ) -> str:
        trigger, mention = self._traits[number], self._collection.mentions[number]
        text = self._collection.documents[mention.document].text
        agent, patient = (self._chains(part)[:1] for part in (found.agents, found.patients))
        words = self._collection.language.with_mood(text[slice(*mention.span)], trigger.mood)
        if trigger.form == "noun":
            words = text[slice(*mention.span)]
            around = [*agent, *patient, *participants, *filter(None, [place])]
            named = [chain for chain in around if chain in self._named]
            said = [*dict.fromkeys(map(self._part, named or around))][:2]
            return shortened(f"{words}: {', '.join(said)}" if said else words, 120)
        is_passive = patient and self._traits[found.patients[0]].head < trigger.head
        before, after = (patient, []) if is_passive else (agent, patient)
        sides = [*dict.fromkeys(map(self._part, (*before, *after)))]
        label = " ".join([*sides[: len(before)], words, *sides[len(before) :]])
        rest = [
            self._part(chain)
            for chain in (*(agent if is_passive else ()), *participants, place)
            if chain and (chain in self._named or not sides) and self._part(chain) not in sides
        ]
        return shortened(f"{label} ({rest[0]})" if rest and len(sides) < 2 else label, 120)

    def _chains(self, mentions: Sequence[int]) -> list[str]:
        """Not those of pronouns alone, which tell a reader nothing."""
        names = dict.fromkeys(map(self._names.__getitem__, mentions))
        return list(filter(self._labels.__getitem__, names))

    def _part(self, chain: str) -> str:
        return shortened(self._labels[chain], LONGEST_PART)

    def _lemma(self, number: int) -> str:
        sentence = self._collection.sentences[self._collection.mentions[number].sentence]
        word = sentence.words[sentence.offsets.index(self._traits[number].head)]
        return self._collection.language.lemma(word)
