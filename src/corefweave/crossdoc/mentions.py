"""What a mention is like by itself."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import torch
from torch import Tensor

from corefweave.text.collection import Collection, Site
from corefweave.text.lemmas import head_index, is_content, lemma

NEAR_WORDS = 5  # content words on each side of a mention that are aligned one by one
PRONOUN_CLASSES = [
    group.split()
    for group in (
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
        "i me my we us our you your",
        "this that these those",
        "who whom whose which where",
    )
]
OPENER_CLASSES = [
    ("the", "this", "that"),
    ("a", "an", "another"),
    ("to", "will", "would", "could", "may"),
]


class Described:
    """A mention with its head, and the content words on either side."""

    def __init__(self, collection: Collection, site: Site) -> None:
        self.site = site
        self.sentence = collection.sentences[site.sentence]
        self.words = collection.site_words(site)
        self.lemmas = [lemma(word) for word in self.words if word[0].isalnum()] or list(self.words)
        self.head_position = site.words.start + head_index(self.words)
        self.head_word = self.sentence.words[self.head_position]
        self.head = lemma(self.head_word)
        self.pronoun = [
            self.words[0].lower() in group and len(self.words) == 1 for group in PRONOUN_CLASSES
        ]
        self.previous_word = ("", *self.sentence.words)[site.words.start].lower()
        self.positions = range(site.words.start, site.words.stop)
        content, self._lemmas, self._names = _content(self.sentence.words)
        # Both run outwards from the mention.
        self.before = content[: bisect_left(content, site.words.start)][::-1]
        self.after = content[bisect_left(content, site.words.stop) :]
        self.near = self.before[:NEAR_WORDS] + self.after[:NEAR_WORDS]

    def lemmas_at(self, positions: Iterable[int]) -> list[str]:
        return [self._lemmas[position] for position in positions]

    def names_at(self, positions: Iterable[int]) -> list[str]:
        return [self._lemmas[position] for position in positions if position in self._names]


@lru_cache(maxsize=4096)
def _content(words: tuple[str, ...]) -> tuple[list[int], list[str], set[int]]:
    """Where a sentence's content words are, every word's lemma, and where its names are."""
    content = [index for index, word in enumerate(words) if is_content(word)]
    return content, list(map(lemma, words)), {i for i in content if not words[i][0].islower()}


def mention_features(mentions: list[Described]) -> Tensor:
    sentences = len({m.site.sentence for m in mentions})
    head_counts = Counter(m.head for m in mentions)
    return torch.tensor(
        [
            [
                *m.pronoun,
                m.site.kind == "event",
                math.log(len(m.words)),
                math.log(len(m.head)),
                is_content(m.head_word),
                m.head_word[0].isupper(),
                any(word[0].isdigit() for word in m.words),
                m.head_word.lower() != m.head,
                *(m.head_word.lower().endswith(ending) for ending in ("s", "ed", "ing")),
                math.sqrt(head_counts[m.head] / sentences),
                head_counts[m.head] == 1,
                1 / (1 + m.sentence.position),
                1 / (1 + len(m.before)),
                math.log(len(m.sentence.words)),
                m.sentence.words[: m.site.words.start].count('"') % 2,
                *(m.previous_word in group for group in OPENER_CLASSES),
            ]
            for m in mentions
        ],
        dtype=torch.float32,
    )
