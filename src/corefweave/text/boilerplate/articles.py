"""The articles in which boilerplate is sought, and how much two pieces of them have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from math import log, sqrt

from corefweave.storage.columns import Rows
from corefweave.text.collection import Collection
from corefweave.text.names import Words

LEAST_RELATED = 0.1  # the cosine of a passage with the rest of an article that is about it
TEXTS_KEPT = 64

Article = tuple[Words, ...]  # its sentences
Found = tuple[int, slice]  # a sentence of the collection, and some of its words
Vector = dict[str, float]  # TF-IDF, by lemma


class Articles:
    """`texts` has each text once, since an exact copy is no second witness. `copies` has, for each
    text, the sentence numbers of every document with it."""

    def __init__(self, collection: Collection, documents: Iterable[int]) -> None:
        def text(run: range) -> Article:
            return tuple([collection.sentences[number].words for number in run])

        runs: dict[int, list[range]] = defaultdict(list)
        for run in map(collection.document_sentences.__getitem__, documents):
            runs[hash(text(run))].append(run)
        copies = list(runs.values())
        texts = Rows(lambda n: text(copies[n][0]), range(len(copies)), latest=TEXTS_KEPT)
        self.collection, self.texts, self.copies = collection, texts.to_read(), copies

    def vector(self, sentences: Iterable[Iterable[str]]) -> Vector:
        counts = Counter(self._lemmas(sentences))
        weights = {lemma: (1 + log(n)) * self._rarity[lemma] for lemma, n in counts.items()}
        length = sqrt(sum(weight**2 for weight in weights.values()))
        return {lemma: weight / length for lemma, weight in weights.items()}

    @cached_property
    def _rarity(self) -> dict[str, float]:
        counts = Counter(lemma for text in self.texts for lemma in set(self._lemmas(text)))
        return {lemma: log(1 + len(self.texts) / count) for lemma, count in counts.items()}

    def _lemmas(self, sentences: Iterable[Iterable[str]]) -> list[str]:
        return self.collection.language.content_lemmas(w for words in sentences for w in words)


def cosine(one: Vector, other: Vector) -> float:
    return sum(weight * other.get(lemma, 0) for lemma, weight in one.items())
