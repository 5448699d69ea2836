"""The adversarial loss of Zhang et al. 2021: a least-squares GAN over a tree drawn as an image."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call

from corefweave.nn.devices import device
from corefweave.text.rst import Tree

CHANNELS = 16


class Decisions(NamedTuple):
    """A row for each inner node of a batch, tree after tree."""

    splits: Tensor  # [nodes, gaps], counted from the node's first gap
    nuclearity: Tensor  # [nodes, nuclearities]
    relation: Tensor  # [nodes, relations]


class Adversary(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.judge = nn.Sequential(
            nn.Conv2d(2, CHANNELS, 3, padding=1),
            nn.LeakyReLU(),
            nn.AdaptiveMaxPool2d(3),
            nn.Flatten(),
            nn.Linear(9 * CHANNELS, 1),
        )

    def losses(
        self, trees: Sequence[Tree], gold: Decisions, predicted: Decisions
    ) -> tuple[Tensor, Tensor]:
        """The parser's and the judge's, from probabilities. Each moves only its own weights."""
        real, fake = draw(trees, gold), draw(trees, predicted)
        fixed = {name: weight.detach() for name, weight in self.judge.named_parameters()}
        fooling = (functional_call(self.judge, fixed, fake) - 1).square().mean()
        judging = (self.judge(real) - 1).square().mean() + self.judge(fake.detach()).square().mean()
        return fooling / 2, judging / 2


def draw(trees: Sequence[Tree], decisions: Decisions) -> Tensor:
    """[trees, 2, depth, gaps]. A node's row is its depth. The first channel has its split, and the
    second has that times the expected number of its label, from 0 to 1."""
    places = [
        (number, depth, node.start)
        for number, tree in enumerate(trees)
        for node, depth in zip(tree, _depths(tree), strict=True)
    ]
    tree, depth, start = torch.tensor(places, device=device()).T
    splits = decisions.splits.float()
    both = (decisions.nuclearity[:, :, None] * decisions.relation[:, None]).flatten(1).float()
    label = (both * torch.linspace(0, 1, both.shape[1] + 1, device=device())[1:]).sum(1)

    gaps = start[:, None] + torch.arange(splits.shape[1], device=device())
    image = splits.new_zeros(len(trees), int(depth.max()) + 1, int(gaps.max()) + 1, 2)
    cells = torch.stack([splits, splits * label[:, None]], dim=-1)
    image = image.index_put((tree[:, None], depth[:, None], gaps), cells, accumulate=True)
    return image.permute(0, 3, 1, 2)[..., : max(map(len, trees))]


def _depths(tree: Tree) -> list[int]:
    depths = {(tree[0].start, tree[0].stop): 0}
    for node in tree:  # parents come first
        below = depths[node.start, node.stop] + 1
        depths |= {(node.start, node.middle): below, (node.middle, node.stop): below}
    return [depths[node.start, node.stop] for node in tree]
