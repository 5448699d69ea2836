"""What the second round sees: the first scores around each pair."""

from collections.abc import Iterator
from itertools import chain

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.components.pairs.grids import BothWays, Named, cosines_of, gather, prefixed, stacked
from corefweave.documents import KINDS
from corefweave.text.collection import MentionSpan


def neighbour_features(
    mentions: list[MentionSpan], index: Tensor, logits: Tensor
) -> tuple[Tensor, tuple[str, ...]]:
    """[pairs, features] and their names, from the first `logits` of the pairs `index`."""
    first, second = index.T
    scores = torch.zeros(len(mentions), len(mentions))
    scores[first, second] = scores[second, first] = logits.sigmoid()
    kinds, sentences, documents, starts = torch.tensor(
        [(KINDS.index(m.kind), m.sentence, m.document, m.words.start) for m in mentions]
    ).T
    rivals = {"sentence": _best_in(sentences, scores), "document": _best_in(documents, scores)}
    members = [(kinds == kind).nonzero()[:, 0] for kind in range(len(KINDS))]
    by_kind = [scores[places][:, places] for places in members]

    rows, features = [], []
    for kind, places in enumerate(members):
        arguments = (
            prefixed(name, _argument_tables(places, others, theirs, starts, *rivals["sentence"]))
            for name, others, theirs in zip(KINDS, members, by_kind, strict=True)
        )
        rivalry = (prefixed(u, _rival_tables(places, by_kind[kind], *rivals[u])) for u in rivals)
        tables = chain(_chain_tables(by_kind[kind]), *rivalry, *arguments)
        if len(places):
            rows.append((kinds[first] == kind).nonzero()[:, 0])
            ends = (torch.searchsorted(places, end[rows[-1]]) for end in (first, second))
            columns = gather(tables, next(ends), next(ends), len(places))
            features.append(stacked(columns))
    around = torch.cat(features)[torch.cat(rows).argsort()]
    return torch.cat([logits.clamp(-8, 8)[:, None], around], dim=1), ("logit", *columns)


def _chain_tables(scores: Tensor) -> Iterator[Named]:
    """Do the two mentions' likely chains agree?"""
    yield "score", scores
    with_self = scores + torch.eye(len(scores))
    yield "same_partners", cosines_of(with_self)
    for name, sharp in (("soft", with_self), ("sharp", with_self.square().square())):
        likely = sparse.csr_array(normalize(sharp, p=1).numpy())  # few pairs have a score
        reach = likely @ with_self.numpy()
        yield f"{name}_reach", BothWays(torch.from_numpy(reach))
        yield f"{name}_chains", torch.from_numpy(likely @ reach.T)
    yield "paths", torch.from_numpy(sparse.csr_array(scores.numpy()) @ scores.numpy()).log1p()
    for name, summary in (("best", scores.amax(1)), ("total", scores.sum(1).log1p())):
        yield name, BothWays(summary.expand_as(scores))


def _best_in(groups: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Each mention's best score in each group, and the groups renumbered to match."""
    distinct, groups = groups.unique(return_inverse=True)
    best = torch.zeros(len(scores), len(distinct))
    return best.scatter_reduce(1, groups.expand_as(scores), scores, "amax"), groups


def _rival_tables(places: Tensor, scores: Tensor, best: Tensor, groups: Tensor) -> Iterator[Named]:
    """Has a mention a better partner in the other's sentence or document? Do those link at all?"""
    mine = groups[places]
    yield "behind_best", BothWays(best[places][:, mine] - scores)
    totals = torch.zeros(best.shape[1], best.shape[1]).index_add(0, groups, best)
    others = (groups.bincount()[mine, None] - 1).clamp(min=1)
    yield "others_link", BothWays(((totals[mine] - best[places]) / others)[:, mine])
    yield "shared", mine[:, None] == mine


def _argument_tables(
    places: Tensor, others: Tensor, scores: Tensor, starts: Tensor, best: Tensor, sentences: Tensor
) -> Iterator[Named]:
    """Do the `others`, all events or all entities, link where they stand beside the two?"""
    rows, columns = (sentences[places, None] == sentences[others]).nonzero().T
    offsets = starts[others[columns]] - starts[places[rows]]

    def weighing(weights: Tensor) -> Tensor:
        totals = torch.zeros(len(places)).index_add(0, rows, weights).clamp(min=1e-12)
        cells, shape = torch.stack([rows, columns]), (len(places), len(others))
        return torch.sparse_coo_tensor(cells, weights / totals[rows], shape, check_invariants=False)

    nearness = (offsets != 0) / (1 + offsets.abs())
    yield "link", BothWays((weighing(nearness) @ best[others])[:, sentences[places]])
    present = torch.zeros(len(places)).index_add(0, rows, nearness) > 0
    yield "present", BothWays(present.expand(len(places), -1))
    left, right = (weighing((nearness * side) ** 3) for side in (offsets < 0, offsets > 0))
    to_left, to_right = ((side @ scores).T.contiguous() for side in (left, right))
    yield "left", left @ to_left
    yield "right", right @ to_right
    yield "crossed", BothWays(left @ to_right)
