"""Finding the articles that mostly repeat an earlier one."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from corefweave.text.collection import Collection

LEAST_SHARE = 0.5  # of an article's words, in sentences that one earlier article has


def find_duplicates(
    collection: Collection, order: Iterable[int], most_sentences: int | None = None
) -> dict[int, int]:
    """Each near-duplicate's original, which is the first of its kind in `order`."""
    owners: dict[tuple[str, ...], int] = {}
    originals = {}
    for document in order:
        run = collection.document_sentences[document][:most_sentences]
        sentences = [collection.sentences[number].words for number in run]
        shared: Counter[int] = Counter()
        for words in (words for words in sentences if words in owners):
            shared[owners[words]] += len(words)
        owner, size = shared.most_common(1)[0] if shared else (document, 0)
        if size > LEAST_SHARE * sum(map(len, sentences)):
            originals[document] = owner
        for words in sentences:
            owners.setdefault(words, originals.get(document, document))
    return originals


def originals_of(
    collection: Collection, documents: Sequence[int], most_sentences: int | None = None
) -> np.ndarray:
    """For each of the documents, the one that it repeats, or else itself."""
    found = find_duplicates(collection, documents, most_sentences)
    return np.array([found.get(document, document) for document in documents])
