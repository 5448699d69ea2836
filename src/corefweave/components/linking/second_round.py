"""What the second round sees: the first scores around each pair."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from corefweave.components.agglomeration import membership
from corefweave.components.linking.features import BothWays, Columns, Named, gather, ordered
from corefweave.documents import KINDS

WALKS = 2, 4  # steps


class Places(NamedTuple):
    """Of a block's items. `kinds` and `starts` are given where it holds both kinds."""

    sentences: np.ndarray
    documents: np.ndarray
    kinds: np.ndarray | None = None
    starts: np.ndarray | None = None  # words of the sentence
    likeness: np.ndarray | None = None  # [documents, documents], in the order of their numbers


def second_columns(places: Places, ends: np.ndarray, logits: np.ndarray) -> Columns:
    """Do a pair's likely chains agree, and has either end a better partner?"""
    size, direct = len(places.sentences), expit(logits)
    upper = sparse.csr_array((direct, ends.T), shape=(size, size))
    scores = (upper + upper.T).tocsr()
    columns = {"logit": logits.clip(-8, 8), "score": direct, **_chain_columns(scores, ends, direct)}
    rivals = {
        unit: _Rivals.of(groups, ends, direct)
        for unit, groups in (("sentence", places.sentences), ("document", places.documents))
    }
    for unit, (groups, best) in rivals.items():
        totals, others = membership(groups) @ best, (np.bincount(groups) - 1).clip(min=1)
        ways = [(mine, groups[mine], groups[theirs]) for mine, theirs in (ends.T, ends.T[::-1])]
        leads = (best[item, theirs] - direct for item, _, theirs in ways)
        columns |= ordered(f"lead of a rival in that {unit}", *leads)
        support = ((totals[g, h] - best[item, h]) / others[g] for item, g, h in ways)
        columns |= ordered(f"links of the rest of the {unit}", *support)
        columns[f"same {unit}"] = np.equal(*groups[ends.T])
    if places.kinds is not None and places.starts is not None:
        for kind in KINDS:
            tables = _beside(places.kinds == kind, places.starts, scores, rivals["sentence"])
            columns |= gather(((f"{kind} beside, {name}", t) for name, t in tables), ends)
    if places.likeness is not None:
        rows = np.unique(places.documents, return_inverse=True)[1]
        lifts = gather(_lifts(places.likeness), rows[ends])
        columns |= lifts
        if places.kinds is not None:  # two incidents share entities far more often than events
            is_event = places.kinds[ends[:, 0]] == "event"
            columns |= {f"{name}, of events": lift * is_event for name, lift in lifts.items()}
    return columns


def _lifts(likeness: np.ndarray) -> Iterator[Named]:
    """How much likelier than chance a random walk over like documents leads from one to the other.

    Where a block holds two like incidents, this parts them far better than the cosine does.
    """
    edges = likeness * (1 - np.eye(len(likeness))) + 1e-4
    degrees = edges.sum(1)
    values, vectors = np.linalg.eigh(edges / np.sqrt(np.outer(degrees, degrees)))
    # The last is the chance itself.
    values, vectors = values[:-1].clip(min=0), vectors[:, :-1] / np.sqrt(degrees[:, None])
    for steps in WALKS:
        lifts = degrees.sum() * (vectors * values**steps) @ vectors.T
        yield f"documents' lift in {steps} steps", np.sign(lifts) * abs(lifts) ** (1 / steps)


def _chain_columns(scores: sparse.csr_array, ends: np.ndarray, direct: np.ndarray) -> Columns:
    first, second = ends.T
    with_self = scores + sparse.eye_array(scores.shape[0], dtype=np.float32)
    shared = (with_self @ with_self).toarray()
    common, alone = shared[first, second], shared.diagonal()
    columns = {
        "shared partners": np.log1p(common),
        "partners' cosine": common / np.sqrt(alone[first] * alone[second]),
    }
    for name, sharp in (("likely", with_self), ("sure", with_self.power(4))):
        likely = sparse.diags_array(1 / sharp.sum(1)) @ sharp
        reach = likely @ with_self
        columns |= gather([(f"reach of {name} partners", BothWays(reach.toarray()))], ends)
        columns[f"between {name} partners"] = (likely @ reach.T).toarray()[first, second]
    columns["paths"] = np.log1p(common - 2 * direct)
    summaries = {"best score": scores.max(1).toarray(), "total score": np.log1p(scores.sum(1))}
    for name, summary in summaries.items():
        columns |= ordered(name, summary[first], summary[second])
    return columns


class _Rivals(NamedTuple):
    groups: np.ndarray  # each item's sentence or document, numbered from 0
    best: np.ndarray  # [items, groups]: its best score there

    @classmethod
    def of(cls, labels: np.ndarray, ends: np.ndarray, scores: np.ndarray) -> "_Rivals":
        distinct, groups = np.unique(labels, return_inverse=True)
        best = np.zeros((len(groups), len(distinct)), np.float32)
        for one, other in (ends.T, ends.T[::-1]):
            np.maximum.at(best, (one, groups[other]), scores)
        return cls(groups, best)


def _beside(
    is_chosen: np.ndarray, starts: np.ndarray, scores: sparse.csr_array, sentences: _Rivals
) -> Iterator[Named]:
    """Do the chosen mentions, all events or all entities, link where they stand beside the two?"""
    inside = membership(sentences.groups)
    rows, columns = (inside.T @ inside).nonzero()
    offsets = starts[columns] - starts[rows]
    nearness = (is_chosen[columns] & (offsets != 0)) / (1 + abs(offsets))

    def weighing(weights: np.ndarray) -> sparse.csr_array:
        shares = weights / np.bincount(rows, weights).clip(min=1e-12)[rows]
        table = sparse.csr_array((shares, (rows, columns)), scores.shape, np.float32)
        table.eliminate_zeros()
        return table

    yield "link", BothWays((weighing(nearness) @ sentences.best)[:, sentences.groups])
    yield "present", BothWays(np.broadcast_to(np.bincount(rows, nearness) > 0, scores.shape))
    left, right = (weighing((nearness * side) ** 3) for side in (offsets < 0, offsets > 0))
    yield "left", (left @ scores @ left.T).toarray()
    yield "right", (right @ scores @ right.T).toarray()
    yield "crossed", BothWays((left @ scores @ right.T).toarray())
