"""TF-IDF over terms that are already split."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from corefweave.text.collection import Collection
from corefweave.text.lemmas import content_lemmas, name_lemmas

LEAD_SENTENCES = 6


def tfidf(bags: Sequence[Iterable[str]], *, commonest: float = 1.0) -> sparse.csr_array:
    """[bags, terms], with rows of length one, or zero for an empty bag.

    No term counts as more common than one that the share `commonest` of the bags have.
    """
    terms = [list(bag) for bag in bags]
    if not any(terms):
        return sparse.csr_array((len(terms), 1))
    vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit(terms)
    vectorizer.idf_ = vectorizer.idf_.clip(min=1 - math.log(commonest))
    return sparse.csr_array(vectorizer.transform(terms))


def document_views(
    collection: Collection, documents: Iterable[Iterable[int]], *, commonest: float = 1.0
) -> dict[str, sparse.csr_array]:
    """For each run of sentences: all its wording, its names and numbers, and its opening."""
    bags: dict[str, list[list[str]]] = {"wording": [], "names": [], "lead": []}
    for document in documents:
        sentences = [collection.sentences[i].words for i in document]
        lemmas = [content_lemmas(words) for words in sentences]
        bags["wording"].append([t for run in lemmas for t in (*run, *map(" ".join, pairwise(run)))])
        bags["names"].append(name_lemmas(word for words in sentences for word in words))
        bags["lead"].append([term for run in lemmas[:LEAD_SENTENCES] for term in run])
    return {view: tfidf(terms, commonest=commonest) for view, terms in bags.items()}
