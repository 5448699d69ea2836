"""Finding the articles that mostly repeat an earlier one."""

from collections import Counter
from collections.abc import Iterable

from corefweave.text.collection import Collection

LEAST_SHARE = 0.5  # of an article's words, in sentences that one earlier article has


def find_duplicates(collection: Collection, order: Iterable[int]) -> dict[int, int]:
    """Each near-duplicate's original, which is the first of its kind in `order`."""
    owners: dict[tuple[str, ...], int] = {}
    originals = {}
    for document in order:
        sentences = [collection.sentences[n].words for n in collection.document_sentences[document]]
        shared: Counter[int] = Counter()
        for words in (words for words in sentences if words in owners):
            shared[owners[words]] += len(words)
        owner, size = shared.most_common(1)[0] if shared else (document, 0)
        if size > LEAST_SHARE * sum(map(len, sentences)):
            originals[document] = owner
        for words in sentences:
            owners.setdefault(words, originals.get(document, document))
    return originals
