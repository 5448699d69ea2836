"""What a mention is like by itself."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from corefweave.components.linking.features import Columns, from_rows
from corefweave.text.collection import Collection, MentionSpan
from corefweave.text.lang import Language

NEAR_WORDS = 5  # content words on each side of a mention that are aligned one by one


class MentionContext:
    """A mention with its head, and the content words on either side."""

    def __init__(self, collection: Collection, mention: MentionSpan) -> None:
        self.place = mention
        self.language = language = collection.language
        self.sentence = collection.sentences[mention.sentence]
        self.words = collection.mention_words(mention)
        self.lemmas = [language.lemma(word) for word in self.words if word[0].isalnum()] or list(
            self.words
        )
        self.head_position = mention.words.start + language.head_index(self.words)
        self.head_word = self.sentence.words[self.head_position]
        self.head = language.lemma(self.head_word)
        only_word = self.words[0].lower() if len(self.words) == 1 else None
        self.pronoun = [only_word in group for group in language.pronoun_classes]
        self.previous_word = ("", *self.sentence.words)[mention.words.start].lower()
        self.positions = range(mention.words.start, mention.words.stop)
        content, self._lemmas, self._names = _content(language, self.sentence.words)
        # Both run outwards from the mention.
        self.before = content[: bisect_left(content, mention.words.start)][::-1]
        self.after = content[bisect_left(content, mention.words.stop) :]
        self.near = self.before[:NEAR_WORDS] + self.after[:NEAR_WORDS]

    def name_lemmas(self) -> list[str]:
        return self.language.name_lemmas(self.words)

    def lemmas_at(self, positions: Iterable[int]) -> list[str]:
        return [self._lemmas[position] for position in positions]

    def names_at(self, positions: Iterable[int]) -> list[str]:
        return [self._lemmas[position] for position in positions if position in self._names]


@lru_cache(maxsize=4096)
def _content(language: Language, words: tuple[str, ...]) -> tuple[list[int], list[str], set[int]]:
    """Where a sentence's content words are, every word's lemma, and where its names are."""
    content = [index for index, word in enumerate(words) if language.is_content(word)]
    names = {index for index in content if not words[index][0].islower()}
    return content, list(map(language.lemma, words)), names


def mention_features(mentions: list[MentionContext]) -> Columns:
    sentences = len({m.place.sentence for m in mentions})
    head_counts = Counter(m.head for m in mentions)
    return from_rows([mention_columns(m, head_counts[m.head], sentences) for m in mentions])


def mention_columns(m: MentionContext, namesakes: int, sentences: int) -> dict[str, float]:
    """`namesakes` have its head, in the block's `sentences`."""
    language, head_word = m.language, m.head_word.lower()
    return {
        **{
            f"pronoun_{g[0]}": fits
            for g, fits in zip(language.pronoun_classes, m.pronoun, strict=True)
        },
        "event": m.place.kind == "event",
        "length": math.log(len(m.words)),
        "head_length": math.log(len(m.head)),
        "content": language.is_content(m.head_word),
        "capitalised": m.head_word[0].isupper(),
        "number": any(word[0].isdigit() for word in m.words),
        "inflected": head_word != m.head,
        **{f"ends_{ending}": head_word.endswith(ending) for ending in language.endings},
        "head_frequency": math.sqrt(namesakes / sentences),
        "unique_head": namesakes == 1,
        "early_sentence": 1 / (1 + m.sentence.position),
        "early_in_sentence": 1 / (1 + len(m.before)),
        "sentence_length": math.log(len(m.sentence.words)),
        "quoted": m.sentence.words[: m.place.words.start].count('"') % 2,
        **{f"after_{group[0]}": m.previous_word in group for group in language.opener_classes},
    }
