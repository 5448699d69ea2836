"""Groups of documents on one story, and the bounded blocks in which mentions are compared."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from math import ceil, comb

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list

from corefweave.components.agglomeration import (
    Rows,
    agglomerate,
    average_link_tree,
    components,
    neighbourhoods,
    products,
)
from corefweave.components.subtopics.likeness import story_chances, story_profiles
from corefweave.config import SubtopicSettings
from corefweave.documents import Kind
from corefweave.errors import CorefweaveError
from corefweave.text.collection import Block, Collection
from corefweave.text.dates import document_dates
from corefweave.text.tfidf import document_views

NEIGHBOURHOOD = 1000  # documents that are compared with each other at once
SENTENCES_PER_MENTION = 3  # a block's room for sentences, relative to its room for mentions


def group_documents(collection: Collection, settings: SubtopicSettings, seed: int) -> list[int]:
    """By the method that the settings name. Only `average_link` needs no labels."""
    if settings.method == "average_link":
        return cluster_documents(collection, settings)
    unlabelled = [d.id for d in collection.documents if getattr(d, "subtopic", None) is None]
    if unlabelled and (settings.method == "gold" or not settings.k):
        raise CorefweaveError(
            f"subtopics.method {settings.method} needs the key 'subtopic' on every document, and "
            f"{unlabelled[0]!r} has none. Add it, or use average_link, or kmeans with its 'k'."
        )
    gold = number_in_order([getattr(d, "subtopic", None) for d in collection.documents])
    if settings.method == "gold":
        return gold
    return kmeans_documents(collection, settings.k or len(set(gold)), seed)


def cluster_documents(collection: Collection, settings: SubtopicSettings) -> list[int]:
    """Average-link subtopics, cut at a distance, so that nobody has to know how many.

    With `weights`, the distance is the chance of two stories. Otherwise it is the cosine's, and
    with `days`, two dated documents are less alike the further apart they are, down to half.
    """
    count, days, least = len(collection.documents), settings.days, 1 - settings.distance
    if count < 2:
        return [0] * count
    if settings.weights:
        profiles = story_profiles(collection, NEIGHBOURHOOD)
        chances = partial(story_chances, weights=settings.weights)
        return components(count, agglomerate(profiles, chances, least, NEIGHBOURHOOD)).tolist()
    tables = [_document_vectors(collection, collection.document_sentences), np.ones((count, 1))]
    if days:
        tables += _date_tables(collection, days)

    def similarity(sums: Sequence[Rows]) -> np.ndarray:
        cosines, pairs, *dates = map(products, sums)  # summed over the pairs of two clusters
        apart = (dates[0] - dates[1]) / pairs if dates else 0
        return cosines / pairs * (1 - apart / 2)

    links = agglomerate(tables, similarity, least, NEIGHBOURHOOD)
    return components(count, links).tolist()


def _date_tables(collection: Collection, days: int) -> list[Rows]:
    """Who has a date, and rows whose product falls from 1 on the same day to 0 after `days`."""
    dates = document_dates(collection.documents)
    starts = np.array(
        [dates[d.id].toordinal() if d.id in dates else 0 for d in collection.documents]
    )
    dated = (starts > 0).astype(float)
    _, columns = np.unique(starts[:, None] + np.arange(days), return_inverse=True)
    rows = np.repeat(np.arange(len(starts)), days)
    return [dated[:, None], sparse.csr_array((dated[rows] / days**0.5, (rows, columns.ravel())))]


def _document_vectors(collection: Collection, documents: Sequence[range]) -> sparse.csr_array:
    # Plain IDF would discount the very names that a collection on one story shares, and split it.
    views = document_views(collection, documents, commonest=0.2)
    return sparse.hstack(list(views.values()), format="csr") / np.float32(len(views) ** 0.5)


def kmeans_documents(collection: Collection, k: int, seed: int) -> list[int]:
    """The subtopics of Barhom et al. 2019."""
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [document.text for document in collection.documents]
    stop_words = collection.language.kmeans_stop_words
    vectorizer = TfidfVectorizer(ngram_range=(1, 3), stop_words=stop_words, min_df=3, max_df=0.5)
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


def make_groups(collection: Collection, subtopics: Sequence[int], most: int) -> list[int]:
    """The subtopics, with a large one split among like documents. No block crosses a group, and
    groups do not depend on mentions, so they are what shards are made of."""
    groups: list[Hashable] = list(subtopics)
    for subtopic, members in _members(subtopics).items():
        if len(members) > most:
            runs = [collection.document_sentences[document] for document in members]
            near = neighbourhoods(_document_vectors(collection, runs), most)
            for number, rows in enumerate(near):
                for row in rows:
                    groups[members[row]] = subtopic, number
    return number_in_order(groups)


def cut_into_blocks(
    collection: Collection, subtopics: Sequence[int], settings: SubtopicSettings
) -> list[Block]:
    groups = make_groups(collection, subtopics, settings.group_documents)
    return make_blocks(collection, groups, settings.block_mentions)


def make_blocks(collection: Collection, groups: Sequence[int], most_mentions: int) -> list[Block]:
    return list(each_block(collection, groups, most_mentions))


def each_block(
    collection: Collection, groups: Sequence[int], most_mentions: int
) -> Iterator[Block]:
    numbers = itertools.count()
    for group, members in sorted(_members(groups).items()):
        runs = [collection.document_sentences[document] for document in members]
        parts = _cut(collection, runs, most_mentions)
        if len(parts) > 1 and len(runs) > 2:  # cut so that like documents stay together
            tree = average_link_tree(products(_document_vectors(collection, runs)))
            parts = _cut(collection, [runs[leaf] for leaf in leaves_list(tree)], most_mentions)
        for part in map(sorted, parts):
            if mentions := [m for sentence in part for m in collection.sentence_mentions[sentence]]:
                yield Block(next(numbers), group, part, mentions)


def _members(labels: Sequence[int]) -> dict[int, list[int]]:
    members: dict[int, list[int]] = {}
    for document, label in enumerate(labels):
        members.setdefault(label, []).append(document)
    return members


def _cut(collection: Collection, runs: Sequence[range], room: int) -> list[list[int]]:
    """Parts of about one size. A document is cut only if no part could hold it."""

    def load(sentences: Iterable[int]) -> float:
        mentions = collection.sentence_mentions
        return sum(
            max(len(mentions[sentence]), 1 / SENTENCES_PER_MENTION) for sentence in sentences
        )

    pieces = [
        piece for run in runs for piece in ([run] if load(run) <= room else ([s] for s in run))
    ]
    total = sum(map(load, pieces))
    even = total / max(ceil(total / room), 1)
    parts: list[list[int]] = [[]]
    filled = 0.0
    for piece in pieces:
        if parts[-1] and total > room and (filled >= even or filled + load(piece) > room):
            parts.append([])
            filled = 0.0
        parts[-1] += piece
        filled += load(piece)
    return parts
