"""What the second round sees: the first scores around each pair."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import normalize

from corefweave.crossdoc.tables import both_ways, cosines_of
from corefweave.documents import KINDS
from corefweave.text.collection import Site


def neighbour_features(sites: list[Site], index: Tensor, logits: Tensor) -> Tensor:
    """[pairs, features], for the pairs `index` of a block's `sites` and their first `logits`."""
    first, second = index.T
    scores = torch.zeros(len(sites), len(sites))
    scores[first, second] = scores[second, first] = logits.sigmoid()
    tables = (
        *_chain_tables(scores),
        *_rival_tables(sites, scores),
        *_argument_tables(sites, scores),
    )
    return torch.stack([logits.clamp(-8, 8), *(table[first, second] for table in tables)], dim=1)


def _chain_tables(scores: Tensor) -> Iterator[Tensor]:
    """Do the two mentions' likely chains agree?"""
    yield scores
    with_self = scores + torch.eye(len(scores))
    yield cosines_of(with_self)
    for sharpness in (1, 4):
        chain = normalize(with_self**sharpness, p=1)
        reach = chain @ with_self
        yield from both_ways(reach)
        yield reach @ chain.T
    yield (scores @ scores).log1p()
    for summary in (scores.amax(1), scores.sum(1).log1p()):
        yield from both_ways(summary.expand_as(scores))


def _best_in(groups: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Each mention's best score in each group, and the groups renumbered to match."""
    distinct, groups = groups.unique(return_inverse=True)
    best = torch.zeros(len(scores), len(distinct))
    return best.scatter_reduce(1, groups.expand_as(scores), scores, "amax"), groups


def _rival_tables(sites: list[Site], scores: Tensor) -> Iterator[Tensor]:
    """Has a mention a better partner in the other's sentence or document? Do those link at all?"""
    for unit in ([site.sentence for site in sites], [site.document for site in sites]):
        best, groups = _best_in(torch.tensor(unit), scores)
        yield from both_ways(best[:, groups] - scores)
        others = (groups[:, None] == groups).float().fill_diagonal_(0)
        yield from both_ways((normalize(others, p=1) @ best)[:, groups])
        yield groups[:, None] == groups


def _argument_tables(sites: list[Site], scores: Tensor) -> Iterator[Tensor]:
    """Do the events and entities beside the two mentions link?"""
    sentence = torch.tensor([site.sentence for site in sites])
    start = torch.tensor([site.words.start for site in sites])
    offset = start - start[:, None]
    beside = (sentence[:, None] == sentence) & (offset != 0)
    best, groups = _best_in(sentence, scores)
    for kind in KINDS:
        nearness = (beside & torch.tensor([site.kind == kind for site in sites])) / (
            1 + offset.abs()
        )
        yield from both_ways((normalize(nearness, p=1) @ best)[:, groups])
        yield from both_ways((nearness > 0).any(1).float().expand_as(scores))
        left, right = (normalize((nearness * side) ** 3, p=1) for side in (offset < 0, offset > 0))
        yield left @ scores @ left.T
        yield right @ scores @ right.T
        yield both_ways(left @ scores @ right.T)[1]
