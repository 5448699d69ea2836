"""TF-IDF over terms that are already split."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, pairwise

import numpy as np
from scipy import sparse

from corefweave.text.collection import Collection

LEAD_SENTENCES = 6


def tfidf(bags: Iterable[Iterable[str]], *, commonest: float = 1.0) -> sparse.csr_array:
    """[bags, terms], with rows of length one, or zero for an empty bag.

    No term counts as more common than one that the share `commonest` of the bags have.
    """
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    columns, ends = array("i"), [0]
    for bag in bags:
        columns.extend(map(numbers.__getitem__, bag))
        ends.append(len(columns))
    table = sparse.csr_array(
        (np.ones(len(columns), np.float32), np.array(columns), ends),
        shape=(len(ends) - 1, max(len(numbers), 1)),
    )
    # By hand, because a block calls this dozens of times and scikit-learn's checks would dominate.
    table.sum_duplicates()
    shares = (1 + np.bincount(table.indices)) / (1 + table.shape[0])
    weights = (1 + np.log(table.data)) * (1 - np.log(shares.clip(max=commonest)))[table.indices]
    rows = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
    table.data[:] = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
    return table


def document_views(
    collection: Collection, documents: Iterable[Iterable[int]], *, commonest: float = 1.0
) -> dict[str, sparse.csr_array]:
    """For each run of sentences: all its wording, its names and numbers, and its opening."""
    bags: dict[str, list[list[str]]] = {"wording": [], "names": [], "lead": []}
    for document in documents:
        sentences = [collection.sentences[i].words for i in document]
        lemmas = [collection.language.content_lemmas(words) for words in sentences]
        bags["wording"].append([t for run in lemmas for t in (*run, *map(" ".join, pairwise(run)))])
        bags["names"].append(
            collection.language.name_lemmas(word for words in sentences for word in words)
        )
        bags["lead"].append([term for run in lemmas[:LEAD_SENTENCES] for term in run])
    return {view: tfidf(terms, commonest=commonest) for view, terms in bags.items()}
