"""Groups of documents on one story, and the bounded blocks in which mentions are compared."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from math import comb
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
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
    if len(collection.documents) < 2:
        return [0] * len(collection.documents)
    tree = _document_tree(collection, collection.document_sentences)
    return number_in_order(fcluster(tree, distance, "distance").tolist())


def _document_tree(collection: Collection, documents: Sequence[range]) -> np.ndarray:
    # Plain IDF would discount the very names that a collection on one story shares, and split it.
    views = document_views(collection, documents, commonest=0.2)
    vectors = sparse.hstack(list(views.values()), format="csr", dtype=np.float32)
    distances = np.concatenate(
        [
            1 - (vectors[start : start + 500] @ vectors.T).toarray() / len(views)
            for start in range(0, len(documents), 500)
        ]
    )
    return linkage(squareform(distances.clip(0, 1, out=distances), checks=False), "average")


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
    members: dict[int, list[range]] = {}
    for subtopic, document in zip(subtopics, collection.document_sentences, strict=True):
        members.setdefault(subtopic, []).append(document)
    blocks: list[Block] = []
    for subtopic, documents in sorted(members.items()):
        parts = list(_overlapping_parts(collection, documents, most_mentions))
        if len(parts) > 1 and len(documents) > 2:  # cut so that like documents stay together
            in_order = [
                documents[leaf] for leaf in leaves_list(_document_tree(collection, documents))
            ]
            parts = list(_overlapping_parts(collection, in_order, most_mentions))
        for part in parts:
            sites = [site for sentence in part for site in collection.sentence_sites[sentence]]
            if len(sites) > 1:
                blocks.append(Block(len(blocks), subtopic, part, sites))
    return blocks


def _overlapping_parts(
    collection: Collection, documents: Sequence[range], room: int
) -> Iterator[list[int]]:
    """Each part shares a third of its load with the next, which is what lets chains run on."""
    sentences = [sentence for document in documents for sentence in document]
    loads = [max(len(collection.sentence_sites[s]), 1 / SENTENCES_PER_MENTION) for s in sentences]
    before = np.concatenate([[0], np.cumsum(loads)])
    start = stop = 0
    while stop < len(sentences):
        stop = max(int(np.searchsorted(before, before[start] + room, side="right")) - 1, start + 1)
        yield sorted(sentences[start:stop])
        start = min(int(np.searchsorted(before, before[start] + room * 2 / 3)), stop)
