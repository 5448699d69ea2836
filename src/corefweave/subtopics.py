"""Groups of documents on one story, and the bounded blocks in which mentions are compared."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from math import comb
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from corefweave.documents import Document, Kind
from corefweave.errors import CorefweaveError
from corefweave.text.collection import Collection
from corefweave.text.tfidf import document_views

MAX_DOCUMENTS = 10_000  # the linkage holds a distance for every two documents
SENTENCES_PER_MENTION = 3  # a block's room for sentences, relative to its room for mentions


class Block(NamedTuple):
    """A subtopic or, if that is too large, one of its overlapping parts."""

    number: int
    subtopic: int
    sentences: list[int]
    sites: list[int]


def check_size(documents: Sequence[Document]) -> None:
    if len(documents) > MAX_DOCUMENTS:
        raise CorefweaveError(
            f"There are {len(documents):,} documents, and the limit is {MAX_DOCUMENTS:,}. "
            "Resolve them in parts, for example by month."
        )


def cluster_documents(collection: Collection, distance: float) -> list[int]:
    """Average-link subtopics, cut at a cosine distance, so that nobody has to know how many."""
    count = len(collection.documents)
    if count < 2:
        return [0] * count
    # Plain IDF would discount the very names that a collection on one story shares, and split it.
    views = document_views(collection, collection.document_sentences, commonest=0.2)
    vectors = sparse.hstack(list(views.values()), format="csr", dtype=np.float32)
    distances = np.concatenate(
        [
            1 - (vectors[start : start + 500] @ vectors.T).toarray() / len(views)
            for start in range(0, count, 500)
        ]
    )
    tree = linkage(squareform(distances.clip(0, 1, out=distances), checks=False), "average")
    return number_in_order(fcluster(tree, distance, "distance").tolist())


def kmeans_documents(collection: Collection, k: int, seed: int) -> list[int]:
    """The subtopics of Barhom et al. 2019."""
    texts = [document.text for document in collection.documents]
    vectorizer = TfidfVectorizer(ngram_range=(1, 3), stop_words="english", min_df=3, max_df=0.5)
    try:
        vectors = vectorizer.fit_transform(texts)
        labels = KMeans(k, n_init=20, random_state=seed).fit_predict(vectors)
    except ValueError as error:
        raise CorefweaveError(
            f"K-means cannot make {k} subtopics of {len(texts)} documents ({error}). "
            "Set subtopics.method to average_link."
        ) from error
    return number_in_order(labels.tolist())


def number_in_order(labels: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def share_of_links_kept(
    collection: Collection, subtopics: Sequence[int], kind: Kind
) -> float | None:
    """The percentage of gold links that lie inside one subtopic, and so can still be found."""
    places = [
        (mention.chain, subtopic)
        for document, subtopic in zip(collection.documents, subtopics, strict=True)
        for mention in document.mentions or ()
        if mention.kind == kind
    ]
    links = sum(comb(size, 2) for size in Counter(chain for chain, _ in places).values())
    kept = sum(comb(size, 2) for size in Counter(places).values())
    return 100 * kept / links if links else None


def make_blocks(
    collection: Collection, subtopics: Sequence[int], most_mentions: int
) -> list[Block]:
    members: dict[int, list[int]] = {}
    for subtopic, sentences in zip(subtopics, collection.document_sentences, strict=True):
        members.setdefault(subtopic, []).extend(sentences)
    blocks: list[Block] = []
    for subtopic, member_sentences in sorted(members.items()):
        for part in _overlapping_parts(collection, member_sentences, most_mentions):
            sites = [site for sentence in part for site in collection.sentence_sites[sentence]]
            if len(sites) > 1:
                blocks.append(Block(len(blocks), subtopic, part, sites))
    return blocks


def _overlapping_parts(
    collection: Collection, sentences: list[int], room: int
) -> Iterator[list[int]]:
    """Each part shares a third of its load with the next, which is what lets chains run on."""
    loads = [max(len(collection.sentence_sites[s]), 1 / SENTENCES_PER_MENTION) for s in sentences]
    before = np.concatenate([[0], np.cumsum(loads)])
    start = stop = 0
    while stop < len(sentences):
        stop = max(int(np.searchsorted(before, before[start] + room, side="right")) - 1, start + 1)
        yield sentences[start:stop]
        start = min(int(np.searchsorted(before, before[start] + room * 2 / 3)), stop)
