"""An index of the collection's events, which says which ones of different stories to compare."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from corefweave.components.story.items import Story
from corefweave.storage.columns import Column, Rows, integers
from corefweave.text.tfidf import tfidf

BLOCK = 300  # mentions that are compared with each other at once
PER_CHAIN = 3  # at most this many mentions represent a chain

Key = tuple[str, str]  # a noun with a name or a year; or "" with a word of a title


class _Use(NamedTuple):
    """Of a key, by a mention."""

    mention: int
    document: int
    noun: str
    anchor: str
    is_stated: bool  # and not just in its sentence

    @property
    def key(self) -> Key:
        return self.noun, self.anchor


class EventIndex:
    """A key counts if one mention states it ("the Iraq war", "the election in 2016"), and one in
    another group of documents has it at least in its sentence. With `is_new`, a document that it
    marks must have the key too."""

    def __init__(
        self, story: Story, groups: Sequence[Hashable], is_new: Sequence[bool] = ()
    ) -> None:
        self._story, self._groups = story, groups
        uses = Rows(_Use, *integers(2), Column[str](), Column[str](), Column[bool]())
        uses.extend(_uses(story))
        stated = {use.key for use in uses if use.is_stated}
        if is_new:
            stated = stated.intersection(use.key for use in uses if is_new[use.document])
        found = {(use.key, groups[use.document]) for use in uses if use.key in stated}
        self._counts = {k: n for k, n in Counter(key for key, _ in found).items() if n > 1}
        live = groupby((use for use in uses if use.key in self._counts), lambda use: use.mention)
        self._keys = {mention: [use.key for use in some] for mention, some in live}

    def blocks(self, by_title: bool) -> Iterator[list[int]]:
        """A mention goes with its commonest key: among those of titles, or those of nouns."""
        keys = {
            number: sorted(fitting, key=lambda key: (-self._counts[key], key))
            for number, every in self._keys.items()
            if (fitting := [key for key in every if bool(key[0]) != by_title])
        }
        chains: dict[int, list[int]] = defaultdict(list)
        for number in sorted(keys, key=lambda number: -len(self._keys[number])):
            chains[self._story.chains[number]].append(number)
        chosen = sorted(
            (n for some in chains.values() for n in some[:PER_CHAIN]), key=keys.__getitem__
        )
        runs = (list(run) for _, run in groupby(chosen, lambda number: keys[number][0]))
        return map(sorted, _packed(runs))

    @property
    def has_long_runs(self) -> bool:
        """Whether the mentions of one key may be cut into blocks, which a second pass must join."""
        return max(self._counts.values(), default=0) * PER_CHAIN > BLOCK

    def candidates(self, mentions: Sequence[int]) -> np.ndarray:
        """[mentions, mentions]: how far two of different groups share their names and years."""
        collection = self._story.collection
        rows = tfidf(sorted({anchor for _, anchor in self._keys[n]}) for n in mentions)
        groups = np.array([self._groups[collection.mentions[n].document] for n in mentions])
        return (rows @ rows.T).toarray() * (groups[:, None] != groups)


def _uses(story: Story) -> Iterator[_Use]:
    for number, mention in enumerate(story.collection.mentions):
        if mention.kind == "event" and story.traits[number].form == "noun":
            noun, title, own, beside = story.anchors(number)
            yield from (_Use(number, mention.document, "", word, True) for word in title)
            yield from (_Use(number, mention.document, noun, a, a in own) for a in own | beside)


def _packed(runs: Iterable[list[int]]) -> Iterator[list[int]]:
    """A run is cut only if no block could hold it."""
    block: list[int] = []
    for part in (run[n : n + BLOCK] for run in runs for n in range(0, len(run), BLOCK)):
        if len(block) + len(part) > BLOCK:
            yield block
            block = []
        block += part
    yield from [block] if block else ()
