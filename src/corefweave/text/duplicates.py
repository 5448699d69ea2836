"""Finding the articles that mostly repeat an earlier one."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from corefweave.text.collection import Collection

LEAST_SHARE = 0.5  # of an article's words, in sentences that one earlier article has


def find_duplicates(
    collection: Collection, order: Sequence[int], most_sentences: int | None = None
) -> dict[int, int]:
    """Each near-duplicate's original, which is the first of its kind in `order`."""

    def sentences_of(document: int) -> list[tuple[str, ...]]:
        run = collection.document_sentences[document][:most_sentences]
        return [collection.sentences[number].words for number in run]

    hashes = (hash(words) for document in order for words in sentences_of(document))
    recurring = set(repeated(np.fromiter(hashes, np.int64), 2).tolist())
    owners: dict[int, int] = {}
    originals = {}
    for document in order:
        sentences = sentences_of(document)
        shared: Counter[int] = Counter()
        sizes = [(key, len(words)) for words in sentences if (key := hash(words)) in recurring]
        for key, size in (pair for pair in sizes if pair[0] in owners):
            shared[owners[key]] += size
        owner, size = shared.most_common(1)[0] if shared else (document, 0)
        if size > LEAST_SHARE * sum(map(len, sentences)):
            originals[document] = owner
        for key, _ in sizes:
            owners.setdefault(key, originals.get(document, document))
    return originals


def repeated(hashes: np.ndarray, least: int) -> np.ndarray:
    """Those that come at least so often, rising. It sorts the `hashes` in place."""
    hashes.sort()
    later = hashes[least - 1 :]
    return np.unique(later[later == hashes[: len(later)]])


def originals_of(
    collection: Collection, documents: Sequence[int], most_sentences: int | None = None
) -> np.ndarray:
    """For each of the documents, the one that it repeats, or else itself."""
    found = find_duplicates(collection, documents, most_sentences)
    return np.array([found.get(document, document) for document in documents])
