"""A corpus's mentions as labels on words, with all that the corpus leaves open marked unknown."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from corefweave.components.within.head_ranker.labels import POINTER_REACH, POINTERS, TAGS, UNKNOWN
from corefweave.components.within.head_ranker.windows import Sentences
from corefweave.documents import KINDS
from corefweave.text.collection import Collection

# The columns of a word's labels.
IS_HEAD, CHAIN = slice(len(KINDS)), len(KINDS)
TAG_COLUMNS = slice(CHAIN + 1, CHAIN + 1 + len(TAGS))
POINTER_COLUMNS = slice(TAG_COLUMNS.stop, TAG_COLUMNS.stop + len(POINTERS))

EXCERPT_WORDS = (900, 900, 300, 300, 50)  # short ones too, for users' texts of two sentences
LONGEST_UNCUT = 150


class Example(NamedTuple):
    sentences: Sentences
    labels: np.ndarray  # [words, columns]
    corpus: str
    convention: int

    def until_last_label(self) -> "Example":
        """Without the sentences after it, unless the text is short. With no label, it is empty."""
        known = np.flatnonzero((self.labels != UNKNOWN).any(1))
        if len(known) and len(self.labels) <= LONGEST_UNCUT:
            return self
        starts = list(accumulate(map(len, self.sentences), initial=0))
        count = bisect_right(starts, known.max(initial=-1))
        return self._replace(sentences=self.sentences[:count], labels=self.labels[: starts[count]])


def make_examples(collection: Collection, conventions: Sequence[str]) -> list[Example]:
    """A document names its `corpus`. Those in `conventions` get offsets of their own."""
    corpora = [getattr(document, "corpus", "") for document in collection.documents]
    return [
        Example(
            *_labelled(collection, number),
            corpus,
            conventions.index(corpus) + 1 if corpus in conventions else 0,
        )
        for number, corpus in enumerate(corpora)
    ]


def _labelled(collection: Collection, number: int) -> tuple[Sentences, np.ndarray]:
    """A mention may give any key of TAGS, and its `head` and any key of POINTERS as offsets.

    A word is known not to be a head only inside the document's `annotated` spans, and only for
    the kinds that its key `complete` lists: by default, those that it has. Elsewhere no word is
    taught to be one either, or the ranker would learn that in such texts all words are.
    """
    document = collection.documents[number]
    sentences = [collection.sentences[n] for n in collection.document_sentences[number]]
    words = [word for sentence in sentences for word in sentence.words]
    starts = [start for sentence in sentences for start in sentence.offsets]
    sentence_of = [sentence.position for sentence in sentences for _ in sentence.words]
    mentions = sorted(document.mentions or (), key=lambda m: m.start - m.end)  # the shortest wins
    complete = getattr(document, "complete", {mention.kind for mention in mentions})
    labels = np.full((len(words), POINTER_COLUMNS.stop), UNKNOWN)
    for kind in complete:
        labels[[document.is_annotated(start) for start in starts], KINDS.index(kind)] = 0

    # TNE labels all common nouns' phrases, but neither possessors nor the names inside a phrase.
    has_phrases = getattr(document, "base_phrases", False)
    if has_phrases:
        is_open = [
            not word.islower() or collection.language.is_pronoun(word) or following == "'"
            for word, following in zip(words, [*words[1:], ""], strict=False)
        ]
        is_mark = [not word[0].isalnum() for word in words]
        labels[~np.array(is_open, bool) | is_mark, KINDS.index("entity")] = 0

    def word_at(offset: int) -> int:
        return max(bisect_right(starts, offset) - 1, 0)

    chains: dict[str | None, int] = {}
    for mention in mentions:
        keys, kind = dict(mention.model_extra or {}), KINDS.index(mention.kind)
        first, stop = word_at(mention.start), bisect_left(starts, mention.end)
        if "head" in keys:
            head, is_sure = word_at(keys["head"]), True
        else:
            head = first + collection.language.phrase_head(words[first:stop])
            is_sure = head == stop - 1 and all(map(str.isalpha, words[first:stop]))
        if has_phrases and not is_sure:
            labels[first:stop, kind] = UNKNOWN
        elif has_phrases and head > first and words[head - 1].istitle() and words[head].istitle():
            labels[head - 1 : head + 1, kind] = 0, 1
        elif has_phrases or (mention.kind in complete and labels[head, kind] == 0):
            labels[head, kind] = 1
        if mention.kind == "entity":
            labels[head, CHAIN] = chains.setdefault(mention.chain, len(chains))
            keys["start"] = mention.start if is_sure and not keys.get("cropped") else None
        elif "event" in complete:
            keys |= {"trigger_start": mention.start, "trigger_end": mention.end - 1}
            keys["event_type"] = keys.pop("type", None)
        for column, (tag, classes) in enumerate(TAGS.items(), start=TAG_COLUMNS.start):
            if keys.get(tag) in classes:
                labels[head, column] = classes.index(keys[tag])
        for column, pointer in enumerate(POINTERS, start=POINTER_COLUMNS.start):
            if keys.get(pointer) is not None:
                step = word_at(keys[pointer]) - head
                if abs(step) <= POINTER_REACH and sentence_of[head + step] == sentence_of[head]:
                    labels[head, column] = step + POINTER_REACH
    return [sentence.words for sentence in sentences], labels


def excerpts(example: Example, rng: np.random.Generator) -> Iterator[Example]:
    """The example in runs of whole sentences, cut anew each time."""
    starts = list(accumulate(map(len, example.sentences), initial=0))
    cuts = [0]
    while cuts[-1] < len(example.sentences):
        size = LONGEST_UNCUT if starts[-1] <= LONGEST_UNCUT else rng.choice(EXCERPT_WORDS)
        cuts.append(max(bisect_right(starts, starts[cuts[-1]] + size) - 1, cuts[-1] + 1))
    for first, stop in pairwise(cuts):
        yield example._replace(
            sentences=example.sentences[first:stop],
            labels=example.labels[starts[first] : starts[stop]],
        )
