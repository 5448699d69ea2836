"""What the story linker sees of pairs of items: first by themselves, then among their rivals.

The order of the columns is part of the stored weights.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from corefweave.components.agglomeration import membership
from corefweave.components.story.items import Item
from corefweave.text.collection import Collection
from corefweave.text.tfidf import document_views, paired_cosines, tfidf

NEAREST = 50
MOST_SENTENCES = 300  # of a document, which every block of a book would otherwise read whole
COMMONEST = 0.2  # so that a story of two articles weighs its words much as a long one does
LEAST_LIKENESS, LEAST_FOR_COPY = 0.02, 0.85  # of two documents

Columns = dict[str, np.ndarray]
Scales = Mapping[str, np.ndarray]  # for each of an item's vectors: [mean and deviation, width]


class Features(NamedTuple):
    ends: np.ndarray  # [pairs, 2]: items, the earlier first
    pairs: np.ndarray  # [pairs, features]
    items: np.ndarray  # [items, features]
    vectors: np.ndarray  # [items, width]
    columns: tuple[str, ...] = ()  # the names of the pairs' features


def first_features(collection: Collection, items: Sequence[Item], scales: Scales) -> Features:
    vectors = {
        name: _unit([item.vectors[name] for item in items], scales[name])
        for name in items[0].vectors
    }
    cosines = {name: vectors[name] @ vectors[name].T for name in ("word", "context", "sentence")}
    likeness = cosines["word"] + 2 * cosines["context"] + cosines["sentence"] / 2
    nearest = np.argpartition(-likeness, min(NEAREST, len(items) - 1), axis=1)[:, : NEAREST + 1]
    chosen = np.zeros(likeness.shape, bool)
    np.put_along_axis(chosen, nearest, True, axis=1)
    first, second = np.nonzero(np.triu(chosen | chosen.T, 1))
    ends, cells = np.stack([first, second], 1), first * len(items) + second

    columns = paired_cosines([item.bags for item in items], ends, commonest=COMMONEST)
    for name, rows in vectors.items():
        columns[f"{name} vector"] = (cosines[name] if name in cosines else rows @ rows.T).take(
            cells
        )
    for other in ("window 3", "phrase"):  # as in an apposition
        bags = [item.bags[name] for name in ("head", other) for item in items]
        both = tfidf(bags, commonest=COMMONEST)
        overlap = (both[: len(items)] @ both[len(items) :].T).toarray()
        columns |= _both_ways(f"head in {other}", overlap, first, second)
    context = vectors["context"]
    centred = _unit(context, np.stack([context.mean(0), np.ones(len(context.T))]))
    columns["centred context vector"] = (centred @ centred.T).take(cells)
    np.fill_diagonal(cosines["context"], -1)
    best, direct = cosines["context"].max(1), cosines["context"].take(cells)
    columns |= _ordered("context behind the best", direct - best[first], direct - best[second])

    documents, sentences = np.array([(item.document, item.sentence) for item in items]).T
    same_document = documents[first] == documents[second]
    gap = abs(sentences[first] - sentences[second])
    columns["same document"], columns["same sentence"] = same_document, gap == 0
    columns["nearness"] = same_document / (1 + gap)
    distinct, rows = np.unique(documents, return_inverse=True)
    columns |= _document_columns(collection, distinct.tolist(), rows[first], rows[second])
    return Features(ends, _table(columns), _item_features(items), context, tuple(columns))


def second_features(
    items: Sequence[Item], first_round: Features, logits: np.ndarray, kept: np.ndarray
) -> Features:
    """Of the `kept` pairs: do their likely chains agree, and has either a better partner?"""
    (first, second), logits, size = first_round.ends[kept].T, logits[kept], len(items)
    upper = sparse.csr_array((expit(logits), (first, second)), shape=(size, size))
    scores = (upper + upper.T).tocsr()
    with_self = scores + sparse.eye_array(size, dtype=np.float32)
    direct, shared = expit(logits), (with_self @ with_self).toarray()
    common, alone = shared[first, second], shared.diagonal()
    columns = {
        "logit": logits.clip(-8, 8),
        "score": direct,
        "shared partners": np.log1p(common),
        "partners' cosine": common / np.sqrt(alone[first] * alone[second]),
    }
    for name, sharp in (("likely", with_self), ("sure", with_self.power(4))):
        likely = sparse.diags_array(1 / sharp.sum(1)) @ sharp
        reach = likely @ with_self
        columns |= _both_ways(f"reach of {name} partners", reach.toarray(), first, second)
        columns[f"between {name} partners"] = (likely @ reach.T).toarray()[first, second]
    summaries = {"best score": scores.max(1).toarray(), "total score": np.log1p(scores.sum(1))}
    for name, summary in summaries.items():
        columns |= _ordered(name, summary[first], summary[second])
    for unit in ("sentence", "document"):
        _, groups = np.unique([getattr(item, unit) for item in items], return_inverse=True)
        best = np.zeros((size, groups.max() + 1), np.float32)
        for one, other in ((first, second), (second, first)):
            np.maximum.at(best, (one, groups[other]), direct)
        totals = membership(groups) @ best
        others = (np.bincount(groups) - 1).clip(min=1)
        ways = [(a, groups[a], groups[b]) for a, b in ((first, second), (second, first))]
        rivals = (best[item, theirs] - direct for item, _, theirs in ways)
        columns |= _ordered(f"lead of a rival in that {unit}", *rivals)
        support = ((totals[g, h] - best[item, h]) / others[g] for item, g, h in ways)
        columns |= _ordered(f"links of the rest of the {unit}", *support)
        columns[f"same {unit}"] = groups[first] == groups[second]
    return first_round._replace(
        ends=first_round.ends[kept], pairs=_table(columns), columns=tuple(columns)
    )


def column_names(
    collection: Collection, items: Sequence[Item], scales: Scales
) -> dict[str, list[str]]:
    """Of all that a linker reads, as two or more items show it."""
    first = first_features(collection, items, scales)
    logits = np.zeros(len(first.ends), np.float32)
    second = second_features(items, first, logits, logits == 0)
    names = {"items": items[0].flags, "first round": first.columns, "second round": second.columns}
    return {key: list(columns) for key, columns in names.items()}


def _table(columns: Columns) -> np.ndarray:
    return np.array([*columns.values()], np.float32).T


def _unit(rows: Sequence[np.ndarray] | np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A row of zeros stands for nothing, and stays so."""
    table = np.array(rows, np.float32)
    is_there = table.any(1)
    table -= scale[0]
    table /= scale[1]
    table *= (is_there / np.sqrt(np.einsum("rw,rw->r", table, table)).clip(min=1e-4))[:, None]
    return table


def _ordered(name: str, one: np.ndarray, other: np.ndarray) -> Columns:
    return {f"{name}, lower": np.minimum(one, other), f"{name}, higher": np.maximum(one, other)}


def _both_ways(name: str, table: np.ndarray, first: np.ndarray, second: np.ndarray) -> Columns:
    return _ordered(name, table[first, second], table[second, first])


def _item_features(items: Sequence[Item]) -> np.ndarray:
    heads = [item.bags["head"][0] for item in items]
    documents = Counter(
        head for head, _ in set(zip(heads, (item.document for item in items), strict=True))
    )
    count = len({item.document for item in items})
    rows = [
        [*item.flags.values(), (documents[head] - 1) / count]
        for item, head in zip(items, heads, strict=True)
    ]
    return np.array(rows, np.float32)


def _document_columns(
    collection: Collection, documents: Sequence[int], first: np.ndarray, second: np.ndarray
) -> Columns:
    runs = [collection.document_sentences[document][:MOST_SENTENCES] for document in documents]
    tables = document_views(collection, runs, commonest=COMMONEST)
    views = {name: (table @ table.T).toarray() for name, table in tables.items()}
    # A block may hold two like incidents. Documents on the same one resemble the same others.
    company = np.mean([*views.values()], axis=0)
    np.fill_diagonal(company, 0)
    # A copy is taken to be as near as the nearest that is none, or the rest would all seem far.
    is_copy = company > LEAST_FOR_COPY
    nearest = np.where(is_copy, 0, company).max(1)
    usual = np.maximum.outer(nearest, nearest)
    company = np.where(is_copy & (usual > LEAST_LIKENESS), usual, company)
    np.fill_diagonal(company, np.where(company.max(1) > LEAST_LIKENESS, company.max(1), 1))
    unit = company / np.linalg.norm(company, axis=1, keepdims=True)
    return {
        **{f"documents' {name}": view[first, second] for name, view in views.items()},
        "documents' company": (unit @ unit.T)[first, second],
        **_both_ways("documents' likeness", company / company.max(1), first, second),
    }
