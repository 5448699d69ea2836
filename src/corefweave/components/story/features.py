"""What the story linker sees of pairs of items: first by themselves, then among their rivals."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from corefweave.components.story.items import Item
from corefweave.text.collection import Collection
from corefweave.text.tfidf import document_views, tfidf

NEAREST = 50
COMMONEST = 0.2  # so that a story of two articles weighs its words much as a long one does
LEAST_LIKENESS, LEAST_FOR_COPY = 0.02, 0.85  # of two documents

Scales = Mapping[str, np.ndarray]  # for each of an item's vectors: [mean and deviation, width]


class Features(NamedTuple):
    ends: np.ndarray  # [pairs, 2]: items, the earlier first
    pairs: np.ndarray  # [pairs, features]
    items: np.ndarray  # [items, features]
    vectors: np.ndarray  # [items, width]


def first_features(collection: Collection, items: Sequence[Item], scales: Scales) -> Features:
    vectors = {
        name: _unit([item.vectors[name] for item in items], scales[name])
        for name in items[0].vectors
    }
    bags = {
        name: tfidf([item.bags[name] for item in items], commonest=COMMONEST)
        for name in items[0].bags
    }
    cosines = {name: vectors[name] @ vectors[name].T for name in ("word", "context", "sentence")}
    likeness = cosines["word"] + 2 * cosines["context"] + cosines["sentence"] / 2
    nearest = np.argpartition(-likeness, min(NEAREST, len(items) - 1), axis=1)[:, : NEAREST + 1]
    chosen = np.zeros(likeness.shape, bool)
    np.put_along_axis(chosen, nearest, True, axis=1)
    first, second = np.nonzero(np.triu(chosen | chosen.T, 1))
    cells = first * len(items) + second

    columns = [(bag @ bag.T).toarray().take(cells) for bag in bags.values()]
    columns += [
        (cosines[name] if name in cosines else rows_of @ rows_of.T).take(cells)
        for name, rows_of in vectors.items()
    ]
    for one, other in (("head", "window 3"), ("head", "phrase")):  # as in an apposition
        both = tfidf(
            [item.bags[name] for name in (one, other) for item in items], commonest=COMMONEST
        )
        columns += _both_ways((both[: len(items)] @ both[len(items) :].T).toarray(), first, second)
    centred = _unit(
        vectors["context"],
        np.stack([vectors["context"].mean(0), np.ones(len(vectors["context"].T))]),
    )
    columns.append((centred @ centred.T).take(cells))
    np.fill_diagonal(cosines["context"], -1)
    columns += _both_ways(cosines["context"] - cosines["context"].max(1), first, second)

    documents, sentences = np.array([(item.document, item.sentence) for item in items]).T
    same_document, gap = (
        documents[first] == documents[second],
        abs(sentences[first] - sentences[second]),
    )
    columns += [same_document, gap == 0, same_document / (1 + gap)]
    distinct, rows = np.unique(documents, return_inverse=True)
    columns += _document_columns(collection, distinct.tolist(), rows[first], rows[second])
    return Features(
        np.stack([first, second], 1), _table(columns), _item_features(items), vectors["context"]
    )


def second_features(
    items: Sequence[Item], first_round: Features, logits: np.ndarray, kept: np.ndarray
) -> Features:
    """Of the `kept` pairs: do their likely chains agree, and has either a better partner?"""
    (first, second), logits, size = first_round.ends[kept].T, logits[kept], len(items)
    upper = sparse.csr_array((expit(logits), (first, second)), shape=(size, size))
    scores = (upper + upper.T).tocsr()
    dense, with_self = scores.toarray(), scores + sparse.eye_array(size, dtype=np.float32)
    direct = dense[first, second]
    shared = (with_self @ with_self).toarray()
    columns = [logits.clip(-8, 8), direct, np.log1p(shared[first, second])]
    columns.append(
        shared[first, second] / np.sqrt(shared.diagonal()[first] * shared.diagonal()[second])
    )
    for sharp in (with_self, with_self.power(4)):
        likely = sparse.diags_array(1 / sharp.sum(1)) @ sharp
        reach = likely @ with_self
        columns += [
            *_both_ways(reach.toarray(), first, second),
            (likely @ reach.T).toarray()[first, second],
        ]
    for summary in (dense.max(1), np.log1p(dense.sum(1))):
        columns += _ordered(summary[first], summary[second])
    for labels in np.array([(item.sentence, item.document) for item in items]).T:
        _, groups = np.unique(labels, return_inverse=True)
        best = np.zeros((size, groups.max() + 1), np.float32)
        for one, other in ((first, second), (second, first)):
            np.maximum.at(best, (one, groups[other]), direct)
        totals = np.zeros((len(best.T), len(best.T)), np.float32)
        np.add.at(totals, groups, best)
        others = (np.bincount(groups) - 1).clip(min=1)
        ways = [(a, groups[a], groups[b]) for a, b in ((first, second), (second, first))]
        columns += _ordered(*(best[item, theirs] - direct for item, _, theirs in ways))
        columns += _ordered(
            *(
                (totals[mine, theirs] - best[item, theirs]) / others[mine]
                for item, mine, theirs in ways
            )
        )
        columns.append(groups[first] == groups[second])
    return first_round._replace(ends=first_round.ends[kept], pairs=_table(columns))


def _table(columns: Sequence[np.ndarray]) -> np.ndarray:
    return np.array(columns, np.float32).T


def _unit(rows: Sequence[np.ndarray] | np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A row of zeros stands for nothing, and stays so."""
    table = np.array(rows, np.float32)
    table = (table - scale[0]) / scale[1] * table.any(1, keepdims=True)
    return (table / np.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-4)).astype(np.float32)


def _ordered(one: np.ndarray, other: np.ndarray) -> list[np.ndarray]:
    return [np.minimum(one, other), np.maximum(one, other)]


def _both_ways(table: np.ndarray, first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    return _ordered(table[first, second], table[second, first])


def _item_features(items: Sequence[Item]) -> np.ndarray:
    heads = [item.bags["head"][0] for item in items]
    documents = Counter(
        head for head, _ in set(zip(heads, (item.document for item in items), strict=True))
    )
    count = len({item.document for item in items})
    rows = [
        [*item.flags, (documents[head] - 1) / count]
        for item, head in zip(items, heads, strict=True)
    ]
    return np.array(rows, np.float32)


def _document_columns(
    collection: Collection, documents: Sequence[int], first: np.ndarray, second: np.ndarray
) -> Iterator[np.ndarray]:
    runs = [collection.document_sentences[document] for document in documents]
    views = [
        (view @ view.T).toarray()
        for view in document_views(collection, runs, commonest=COMMONEST).values()
    ]
    yield from (view[first, second] for view in views)
    # A block may hold two like incidents. Documents on the same one resemble the same others.
    company = np.mean(views, axis=0)
    np.fill_diagonal(company, 0)
    # A copy is taken to be as near as the nearest that is none, or the rest would all seem far.
    is_copy = company > LEAST_FOR_COPY
    nearest = np.where(is_copy, 0, company).max(1)
    usual = np.maximum.outer(nearest, nearest)
    company = np.where(is_copy & (usual > LEAST_LIKENESS), usual, company)
    np.fill_diagonal(company, np.where(company.max(1) > LEAST_LIKENESS, company.max(1), 1))
    unit = company / np.linalg.norm(company, axis=1, keepdims=True)
    yield (unit @ unit.T)[first, second]
    yield from _both_ways(company / company.max(1), first, second)
