"""The pair network as it is trained. `scorer.Round` applies its weights."""

import torch
from torch import Tensor, nn

from corefweave.components.linking.scorer import Activation
from corefweave.config import ScorerSettings
from corefweave.nn.layers import Standardise


class PairNetwork(nn.Module):
    def __init__(
        self, pairs: int, items: int, vectors: int, settings: ScorerSettings, activation: Activation
    ) -> None:
        super().__init__()
        self.pair_scale, self.item_scale = Standardise(pairs), Standardise(items)
        self.sense = nn.Linear(vectors, settings.vector_width) if vectors else None
        self.item = nn.Linear(items + settings.vector_width * bool(vectors), settings.mention_width)
        self.pair = nn.Linear(pairs + 2 * settings.mention_width, settings.width)
        self.middle = nn.Linear(settings.width, settings.width // 2)
        self.output = nn.Linear(settings.width // 2, 1)
        self.activate = nn.ReLU() if activation == "relu" else nn.GELU()
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, ends: Tensor, pairs: Tensor, items: Tensor, vectors: Tensor) -> Tensor:
        """`ends` is [pairs, 2]: rows of `items` and `vectors`."""
        used, ends = ends.unique(return_inverse=True)
        alone = [self.item_scale(items[used])]
        if self.sense:
            # Much noise, so that it learns kinds of word and not the training stories.
            sense = self.sense(nn.functional.dropout(6 * vectors[used], 0.5, self.training))
            alone.append(nn.functional.dropout(sense.tanh(), 0.2, self.training))
        one, other = self.activate(self.item(torch.cat(alone, dim=1)))[ends.T]
        hidden = self.pair(torch.cat([self.pair_scale(pairs), one + other, one * other], dim=1))
        hidden = self.middle(self.dropout(self.activate(hidden)))
        return self.output(self.activate(hidden))[:, 0].float()
