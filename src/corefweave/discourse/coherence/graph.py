"""The coherence model: a two-layer R-GCN over an order of sentences, after Jia et al. 2023."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.config import CoherenceSettings
from corefweave.discourse.coherence.orders import Instance, Order, ranking_accuracy
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device
from corefweave.nn.layers import Standardise, feed_forward
from corefweave.nn.training import Run, dealer, fit
from corefweave.text.collection import Collection

# An edge that touches a mention sentence has a relation of its own: the next number.
SEQUENTIAL, SKIP, DOCUMENT, SELF = 0, 2, 4, 6


class Sentences(NamedTuple):
    vectors: Tensor  # [sentences, width]
    has_mention: Tensor  # [sentences]

    @classmethod
    def of(cls, collection: Collection, vectors: Vectors) -> "Sentences":
        has_mention = torch.tensor([bool(mentions) for mentions in collection.sentence_mentions])
        return cls(vectors.sentence_means.to(device()), has_mention.to(device()))

    def take(self, rows: Tensor | list[int]) -> "Sentences":
        return Sentences(self.vectors[rows], self.has_mention[rows])


class CoherenceModel(nn.Module):
    """The document node is the mean of the order's sentences, which needs no encoder pass."""

    def __init__(self, inputs: int, settings: CoherenceSettings) -> None:
        super().__init__()
        self.standardise = Standardise(inputs)
        self.dropout = nn.Dropout(settings.dropout)
        self.first = nn.Linear(inputs, (SELF + 1) * settings.width, bias=False)
        self.second = nn.ModuleList(
            nn.Linear(settings.width, settings.width, bias=False) for _ in range(SELF + 1)
        )
        self.output = feed_forward(settings.width, settings.width // 4 + 1, 1, settings.dropout)

    def project(self, sentences: Sentences) -> Tensor:
        """[sentences, relations, width]: the first layer's products, made once per sentence."""
        vectors = self.dropout(self.standardise(sentences.vectors))
        return self.first(vectors).unflatten(1, (SELF + 1, -1))

    def forward(self, projected: Tensor, has_mention: Tensor, orders: Tensor) -> Tensor:
        """The coherence, between 0 and 1, of each of [orders, length]."""
        columns, flags = orders.T, has_mention[orders.T]
        edges = [list(_edges_into(target, flags)) for target in range(len(columns))]

        def first_message(source: int | None, relation: Tensor | int) -> Tensor:
            if source is None:
                return projected[columns, relation].mean(0)
            return projected[columns[source], relation]

        document = first_message(None, SELF).relu()
        nodes = []
        for target, incoming in enumerate(edges):
            messages = (
                e.weight * first_message(e.source, e.relation + e.touches) for e in incoming
            )
            nodes.append((first_message(target, SELF) + sum(messages)).relu())

        total = self.second[SELF](document).relu()
        for node, incoming in zip(nodes, edges, strict=True):
            state = self.second[SELF](node)
            for edge in incoming:
                sender = document if edge.source is None else nodes[edge.source]
                plain, touching = (self.second[edge.relation + touch](sender) for touch in (0, 1))
                state = state + edge.weight * torch.where(edge.touches[:, None], touching, plain)
            total = total + state.relu()
        return self.output(total)[:, 0].float().sigmoid()

    def score(self, sentences: Sentences, orders: Sequence[Order]) -> Tensor:
        """Orders of any lengths."""
        scores = torch.zeros(len(orders), device=device())
        for length in sorted(set(map(len, orders))):
            places = [place for place, order in enumerate(orders) if len(order) == length]
            alike = torch.tensor([orders[place] for place in places], device=device())
            used, rows = alike.unique(return_inverse=True)
            taken = sentences.take(used)
            scores[places] = self(self.project(taken), taken.has_mention, rows)
        return scores


class _Edge(NamedTuple):
    source: int | None  # a place in the order, or None for the document node
    relation: int
    touches: Tensor  # [orders]: whether either end is a mention sentence
    weight: Tensor | float  # one over the number of such edges into the target


def _edges_into(target: int, flags: Tensor) -> Iterator[_Edge]:
    yield _Edge(None, DOCUMENT, flags[target], 1.0)
    if target:
        yield _Edge(target - 1, SEQUENTIAL, flags[target - 1] | flags[target], 1.0)
    skips = flags[: max(target - 1, 0)] | flags[target]
    for source, touches in enumerate(skips):
        yield _Edge(source, SKIP, touches, 1 / (skips == touches).sum(0)[:, None])


def train_coherence(
    sentences: Sentences, instances: Sequence[Instance], settings: CoherenceSettings, run: Run
) -> CoherenceModel:
    torch.manual_seed(run.seed)
    model = CoherenceModel(sentences.vectors.shape[1], settings)
    model.standardise.fit(
        sentences.vectors[sorted({s for instance in instances for s in instance.worse})]
    )

    def loss(batch: np.ndarray) -> Tensor:
        better, worse = (
            model.score(sentences, [order for i in batch for order in instances[i]]).view(-1, 2).T
        )
        return (settings.margin - better + worse).relu().mean()

    batches = dealer(len(instances), settings.batch_size)
    fit(model, batches, loss, settings, run, name="coherence")
    return model


@torch.no_grad()
def evaluate_coherence(
    model: CoherenceModel, sentences: Sentences, instances: Sequence[Instance]
) -> dict[str, float]:
    """Ranking accuracy, beside that of the cosine of the two sentences where the orders differ."""
    scores = model.score(sentences, [order for instance in instances for order in instance])
    ends = model.standardise(sentences.vectors)[
        torch.tensor([instance.junctions() for instance in instances])
    ]
    cosines = torch.cosine_similarity(ends[:, :, 0], ends[:, :, 1], dim=-1)
    return {
        "instances": len(instances),
        "model": ranking_accuracy(*scores.view(-1, 2).T.cpu().numpy()),
        "sentence_cosine": ranking_accuracy(*cosines.T.cpu().numpy()),
    }
