"""The one interface to every way of choosing a bridge."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from corefweave.config import ModelSettings
from corefweave.discourse.coherence.bridges import (
    best_paths,
    candidate_pools,
    median_paths,
    random_paths,
)
from corefweave.discourse.coherence.graph import Sentences
from corefweave.discourse.coherence.llm import OPTIONS, Chooser
from corefweave.discourse.coherence.matrices import candidate_sentences, similarity
from corefweave.discourse.coherence.measures import bertscore, sentence_cosines, topic_cosines
from corefweave.discourse.coherence.orders import Order
from corefweave.encoders.vectors import Vectors
from corefweave.storage.files import digest
from corefweave.text.collection import Block, Collection
from corefweave.text.words import render

CELLS_PER_CHUNK = 4_000_000
# Where a choice does not draw from the likelier half of the sentences.
POOLS: dict[str, dict[str, Any]] = {"random": {"share": 1}, "llm": {"most": len(OPTIONS)}}

Search = Callable[[np.ndarray, np.ndarray, int], list[Order]]


_chooser = lru_cache(maxsize=1)(Chooser)


class Bridger:
    """`coherence_of` gives the matrix of a block's candidate sentences, if the choice asks for it.
    No `barred` sentence becomes a bridge."""

    def __init__(
        self,
        collection: Collection,
        fast: Vectors,
        vectors: Vectors,
        settings: ModelSettings,
        coherence_of: Callable[[Block, list[int]], np.ndarray],
        barred: Container[int] = (),
    ) -> None:
        self.collection, self.settings = collection, settings.bridges
        self.sentences = Sentences.of(collection, vectors)
        self._fast, self._vectors, self._pool = fast, vectors, settings.matrices.pool
        self._coherence_of, self._barred = coherence_of, barred

    def texts(
        self, block: Block, ends: Mapping[int, Sequence[tuple[int, int]]]
    ) -> dict[tuple[int, int, int], Order]:
        """From the pairs of sentences that want each size of bridge, to a text for each size and
        pair. It may run from either of the two to the other."""
        if self.settings.choice == "none" or not ends:
            return {(size, *pair): pair for size, pairs in ends.items() for pair in pairs}
        if self.settings.choice == "neighbours":
            return {
                (size, *pair): self._with_neighbours(*pair) if size else pair
                for size, pairs in ends.items()
                for pair in pairs
            }
        chosen = candidate_sentences(self.collection, self.sentences, block, self._pool)
        words = [self.collection.sentences[sentence].words for sentence in chosen]
        first_with: dict[tuple[str, ...], int] = {}
        originals = np.array(
            [first_with.setdefault(sentence, row) for row, sentence in enumerate(words)]
        )
        offered = (originals == np.arange(len(chosen))) & [s not in self._barred for s in chosen]
        likeness, limits = similarity(self.sentences, chosen), POOLS.get(self.settings.choice, {})
        search, texts = self._search(block, chosen, words), {}
        for size, pairs in ends.items():
            chunk = max(1, CELLS_PER_CHUNK // len(chosen) ** (1 if size < 2 else 2))
            for start in range(0, len(pairs), chunk):
                batch = pairs[start : start + chunk]
                rows = np.searchsorted(chosen, batch)
                usable = offered & (originals != originals[rows][..., None]).all(1)
                paths = search(rows, candidate_pools(likeness, usable, rows, **limits), size)
                for pair, path in zip(batch, paths, strict=True):
                    texts[size, *pair] = tuple(chosen[row] for row in path)
        return texts

    def _with_neighbours(self, early: int, late: int) -> Order:
        """Each brings the sentence before it or, if it opens its document, the one after."""
        inner = []
        for end in (early, late):
            document = self.collection.document_sentences[self.collection.sentences[end].document]
            inner += [sentence for sentence in (end - 1, end + 1) if sentence in document][:1]
        return early, *inner, late

    def _search(self, block: Block, chosen: list[int], words: Sequence[Sequence[str]]) -> Search:
        match self.settings.choice:
            case "random":
                return partial(random_paths, [int(digest(sentence)[:8], 16) for sentence in words])
            case "llm":
                return partial(
                    _chooser(self.settings.llm).paths, [render(sentence)[0] for sentence in words]
                )
            case "median":
                return partial(median_paths, self._coherence_of(block, chosen))
            case "bertscore":
                return partial(best_paths, bertscore(self._vectors, chosen))
            case "sbert":
                return partial(best_paths, sentence_cosines(self._fast, chosen))
            case "lda":
                return partial(best_paths, topic_cosines(self.collection, chosen))
        return partial(best_paths, self._coherence_of(block, chosen))
