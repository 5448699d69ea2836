"""What the second round sees: the first scores around each pair."""

from collections.abc import Iterator
from itertools import chain

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.components.pairs.grids import BothWays, Grid, cosines_of, gather
from corefweave.documents import KINDS
from corefweave.text.collection import MentionSpan


def neighbour_features(mentions: list[MentionSpan], index: Tensor, logits: Tensor) -> Tensor:
    """[pairs, features], for the pairs `index` of a block's `mentions` and their first `logits`."""
    first, second = index.T
    scores = torch.zeros(len(mentions), len(mentions))
    scores[first, second] = scores[second, first] = logits.sigmoid()
    kinds, sentences, documents, starts = torch.tensor(
        [
            (KINDS.index(mention.kind), mention.sentence, mention.document, mention.words.start)
            for mention in mentions
        ]
    ).T
    rivals = [_best_in(unit, scores) for unit in (sentences, documents)]
    members = [(kinds == kind).nonzero()[:, 0] for kind in range(len(KINDS))]
    by_kind = [scores[own][:, own] for own in members]

    rows, features = [], []
    for kind, own in enumerate(members):
        arguments = (
            _argument_tables(own, others, their_scores, starts, *rivals[0])
            for others, their_scores in zip(members, by_kind, strict=True)
        )
        tables = chain(
            _chain_tables(by_kind[kind]),
            *(_rival_tables(own, by_kind[kind], *rival) for rival in rivals),
            *arguments,
        )
        if len(own):
            rows.append((kinds[first] == kind).nonzero()[:, 0])
            ends = (torch.searchsorted(own, end[rows[-1]]) for end in (first, second))
            features.append(gather(tables, next(ends), next(ends), len(own)))
    around = torch.cat(features)[torch.cat(rows).argsort()]
    return torch.cat([logits.clamp(-8, 8)[:, None], around], dim=1)


def _chain_tables(scores: Tensor) -> Iterator[Grid]:
    """Do the two mentions' likely chains agree?"""
    yield scores
    with_self = scores + torch.eye(len(scores))
    yield cosines_of(with_self)
    for sharp in (with_self, with_self.square().square()):
        likely = sparse.csr_array(normalize(sharp, p=1).numpy())  # few pairs have a score
        reach = likely @ with_self.numpy()
        yield BothWays(torch.from_numpy(reach))
        yield torch.from_numpy(likely @ reach.T)
    yield torch.from_numpy(sparse.csr_array(scores.numpy()) @ scores.numpy()).log1p()
    for summary in (scores.amax(1), scores.sum(1).log1p()):
        yield BothWays(summary.expand_as(scores))


def _best_in(groups: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Each mention's best score in each group, and the groups renumbered to match."""
    distinct, groups = groups.unique(return_inverse=True)
    best = torch.zeros(len(scores), len(distinct))
    return best.scatter_reduce(1, groups.expand_as(scores), scores, "amax"), groups


def _rival_tables(own: Tensor, scores: Tensor, best: Tensor, groups: Tensor) -> Iterator[Grid]:
    """Has a mention a better partner in the other's sentence or document? Do those link at all?"""
    mine = groups[own]
    yield BothWays(best[own][:, mine] - scores)
    totals = torch.zeros(best.shape[1], best.shape[1]).index_add(0, groups, best)
    others = (groups.bincount()[mine, None] - 1).clamp(min=1)
    yield BothWays(((totals[mine] - best[own]) / others)[:, mine])
    yield mine[:, None] == mine


def _argument_tables(
    own: Tensor, others: Tensor, scores: Tensor, starts: Tensor, best: Tensor, sentences: Tensor
) -> Iterator[Grid]:
    """Do the `others`, all events or all entities, link where they stand beside the two?"""
    rows, columns = (sentences[own, None] == sentences[others]).nonzero().T
    offsets = starts[others[columns]] - starts[own[rows]]

    def weighing(weights: Tensor) -> Tensor:
        totals = torch.zeros(len(own)).index_add(0, rows, weights).clamp(min=1e-12)
        return torch.sparse_coo_tensor(
            torch.stack([rows, columns]),
            weights / totals[rows],
            (len(own), len(others)),
            check_invariants=False,
        )

    nearness = (offsets != 0) / (1 + offsets.abs())
    yield BothWays((weighing(nearness) @ best[others])[:, sentences[own]])
    present = torch.zeros(len(own)).index_add(0, rows, nearness) > 0
    yield BothWays(present.expand(len(own), -1))
    left, right = (weighing((nearness * side) ** 3) for side in (offsets < 0, offsets > 0))
    to_left, to_right = ((side @ scores).T.contiguous() for side in (left, right))
    yield left @ to_left
    yield right @ to_right
    yield BothWays(left @ to_right)
