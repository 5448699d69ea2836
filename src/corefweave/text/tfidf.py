"""TF-IDF over terms that are already split."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from corefweave.text.collection import Collection

LEAD_SENTENCES = 6
PAIRS_PER_PASS = 8192


def tfidf(bags: Iterable[Iterable[str | int]], *, commonest: float = 1.0) -> sparse.csr_array:
    """[bags, terms], with rows of length one, or zero for an empty bag.

    No term counts as more common than one that the share `commonest` of the bags have.
    """
    hashes, ends = array("q"), [0]  # a collection has too many pairs of words to keep as strings
    for bag in bags:
        hashes.extend(map(hash, map(str, bag)))  # as numbers, -1 and -2 have one hash
        ends.append(len(hashes))
    columns, terms = pd.factorize(np.asarray(hashes))
    columns = columns.astype(np.int32)
    del hashes
    return _weighted(columns, ends, len(terms), len(ends) - 1, commonest)


def paired_cosines(
    items: Sequence[Mapping[str, Iterable[str]]], pairs: np.ndarray, *, commonest: float = 1.0
) -> dict[str, np.ndarray]:
    """For each of the items' bags, its `tfidf` cosine in each of the [pairs, 2]. All the bags are
    done at once, and the cost grows with the pairs, not with the square of the items."""
    next_term = count().__next__
    numbers = {name: defaultdict[str, int](next_term) for name in items[0]}
    lookups = [terms.__getitem__ for terms in numbers.values()]
    columns, ends = array("i"), [0]
    for bags in items:
        for lookup, bag in zip(lookups, bags.values(), strict=True):
            columns.extend(map(lookup, bag))
            ends.append(len(columns))
    table = _weighted(np.array(columns), ends, next_term(), len(items), commonest)
    table.data *= (np.bincount(table.indices) > 1)[table.indices]  # a lone term is in no pair
    table = sparse.csr_array(
        (table.data, table.indices, table.indptr[:: len(numbers)].copy()),
        shape=(len(items), table.shape[1]),
    )
    table.eliminate_zeros()
    table.sort_indices()
    bag_of = np.zeros((table.shape[1], len(numbers)), np.float32)
    for bag_number, terms in enumerate(numbers.values()):
        bag_of[list(terms.values()), bag_number] = 1
    parts = np.split(pairs, range(PAIRS_PER_PASS, len(pairs), PAIRS_PER_PASS))
    cosines = [table[part[:, 0]].multiply(table[part[:, 1]]) @ bag_of for part in parts]
    return dict(zip(numbers, np.concatenate(cosines).T, strict=True))


def _weighted(
    columns: np.ndarray, ends: Sequence[int], terms: int, rivals: int, commonest: float
) -> sparse.csr_array:
    """A row for each run of `columns`. A term's rarity is counted among so many `rivals`."""
    table = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, np.array(ends, np.int32)),
        shape=(len(ends) - 1, max(terms, 1)),
    )
    # By hand, because every block calls this and scikit-learn's checks would dominate.
    table.sum_duplicates()
    shares = (1 + np.bincount(table.indices)) / (1 + rivals)
    weights = (1 + np.log(table.data)) * (1 - np.log(shares.clip(max=commonest)))[table.indices]
    rows = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
    table.data[:] = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
    return table


def document_views(
    collection: Collection, documents: Sequence[Sequence[int]], *, commonest: float = 1.0
) -> dict[str, sparse.csr_array]:
    """For each run of sentences: all its wording, its names and numbers, and its opening."""
    language = collection.language

    def words(run: Sequence[int]) -> Iterator[str]:
        return (word for number in run for word in collection.sentences[number].words)

    def wording(run: Sequence[int]) -> list[str]:
        lemmas = (language.content_lemmas(collection.sentences[number].words) for number in run)
        return [term for some in lemmas for term in (*some, *map(" ".join, pairwise(some)))]

    bags = {
        "wording": map(wording, documents),
        "names": (language.name_lemmas(words(run)) for run in documents),
        "lead": (language.content_lemmas(words(run[:LEAD_SENTENCES])) for run in documents),
    }
    return {view: tfidf(terms, commonest=commonest) for view, terms in bags.items()}
