"""Telling apart the labels of named entities that share one: "Green Party (Germany)"."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from corefweave.components.entities import Traits
from corefweave.components.state import State

DOMINANT = 4  # times the next one's documents, at which a chain keeps the plain label

Mentions = Sequence[int]


def distinct_labels(
    state: State,
    traits: Sequence[Traits],
    chain_of: Sequence[int],
    members: Sequence[Mentions],
    labels: Mapping[int, str],
) -> dict[int, str]:
    """New ones for some of the named chains' `labels`. Each adds the first clue that its namesakes
    lack."""
    collection = state.collection
    by_label = defaultdict(list)
    for chain in (chain for chain in labels if traits[members[chain][0]].type != "time"):
        by_label[labels[chain].casefold()].append(chain)
    clues = _Clues(state, traits, lambda mention: labels.get(chain_of[mention]))
    distinct = {}
    for chains in (chains for chains in by_label.values() if chains[1:]):
        named = {chain: members[chain] for chain in chains}
        sizes = {c: len({collection.mentions[n].document for n in named[c]}) for c in chains}
        largest, second, *_ = sorted(chains, key=sizes.__getitem__, reverse=True)
        waiting = [c for c in chains if c != largest or sizes[c] < DOMINANT * sizes[second]]
        for clue in clues.in_order():
            found = {chain: Counter(clue(named[chain])) for chain in chains} if waiting else {}
            owners = Counter(word for words in found.values() for word in words)
            for chain in waiting:
                ranked = sorted(found[chain].items(), key=lambda item: (-item[1], item[0]))
                own = (word for word, _ in ranked if owners[word] == 1)
                if word := next((word for word in own if word != labels[chain]), None):
                    distinct[chain] = f"{labels[chain]} ({word})"
            waiting = [chain for chain in waiting if chain not in distinct]
    return distinct


def without_clue(label: str) -> str:
    return re.sub(r"(?<=\S) \([^()]+\)$", "", label)


class _Clues:
    def __init__(
        self, state: State, traits: Sequence[Traits], name_of: Callable[[int], str | None]
    ) -> None:
        self._collection, self._traits, self._name_of = state.collection, traits, name_of
        self._whereabouts = state.mention_attributes.get("whereabouts")

    def in_order(self) -> list[Callable[[Mentions], Iterator[str]]]:
        return [self._places, self._descriptions, self._types, self._neighbours, self._nouns]

    def _places(self, mentions: Mentions) -> Iterator[str]:
        return filter(None, (self._whereabouts[n] for n in mentions if self._whereabouts))

    def _descriptions(self, mentions: Mentions) -> Iterator[str]:
        """The nouns that it is called, and the titles before its name."""
        language = self._collection.language
        for number in mentions:
            traits, mention = self._traits[number], self._collection.mentions[number]
            sentence = self._collection.sentences[mention.sentence]
            words = zip(sentence.words[mention.words], sentence.offsets[mention.words], strict=True)
            if traits.form == "noun":
                found = [word for word, start in words if start == traits.head]
            else:
                found = [word for word, start in words if start < traits.core_start][-1:]
            found = [w for w in found if w.isalpha() and not language.is_courtesy(w.lower())]
            yield from map(language.as_label, filter(language.is_content, found))

    def _neighbours(self, mentions: Mentions) -> Iterator[str]:
        for sentence in self._sentences(mentions):
            others = self._collection.sentence_mentions[sentence]
            yield from filter(None, map(self._name_of, others))

    def _types(self, mentions: Mentions) -> Iterator[str]:
        return (self._traits[number].type for number in mentions)

    def _nouns(self, mentions: Mentions) -> Iterator[str]:
        for sentence in self._sentences(mentions):
            text = self._collection.documents[self._collection.sentences[sentence].document].text
            beside = map(self._traits.__getitem__, self._collection.sentence_mentions[sentence])
            yield from (text[slice(*other.core)] for other in beside if other.form == "noun")

    def _sentences(self, mentions: Mentions) -> list[int]:
        return [*dict.fromkeys(self._collection.mentions[n].sentence for n in mentions)]
