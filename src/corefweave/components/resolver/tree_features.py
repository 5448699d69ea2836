"""The paper's global features: the lowest common parent (LCP) and the path (DT-SDP)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from corefweave.discourse.units import Units
from corefweave.nn.devices import device, pad
from corefweave.nn.layers import Standardise, recur, span_weights
from corefweave.text.rst import NUCLEARITIES, RELATIONS, Node, Tree, shortest_path

WIDTH = 48
PATH_REACH = 8  # of a longer path, this many nodes at each end are read, and the common parent

_NUCLEARITY = {label: number for number, label in enumerate(("", *NUCLEARITIES))}
_RELATION = {label: number for number, label in enumerate(("", *RELATIONS))}

Query = tuple[Sequence[int], Tree, Sequence[tuple[int, int]]]  # a text, its tree, pairs of EDUs


class TreeFeatures(nn.Module):
    """A node's vector is the mean of its EDUs, plus embeddings of its nuclearity and relation."""

    outputs = 3 * WIDTH

    def __init__(self, inputs: int, dropout: float) -> None:
        super().__init__()
        self.standardise = Standardise(inputs)
        self.project = nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, WIDTH), nn.Tanh())
        self.nuclearity = nn.Embedding(len(_NUCLEARITY), WIDTH)
        self.relation = nn.Embedding(len(_RELATION), WIDTH)
        self.path = nn.LSTM(WIDTH, WIDTH, batch_first=True, bidirectional=True)

    def forward(self, units: Units, queries: Sequence[Query]) -> Tensor:
        """[pairs, outputs], query after query. Pairs in the same two EDUs share one path."""
        labels: list[tuple[int, int]] = []
        paths: list[Tensor] = []
        vectors, parents, path_of_pair = [], [], []
        for text, tree, pairs in queries:
            nodes: dict[Node, int] = {}
            numbers = {}
            for pair in dict.fromkeys(pairs):
                path, top = shortest_path(tree, *pair)
                kept = [
                    n
                    for i, n in enumerate(path)
                    if i == top or min(i, len(path) - 1 - i) < PATH_REACH
                ]
                numbers[pair] = len(paths)
                paths.append(
                    torch.tensor([nodes.setdefault(n, len(labels) + len(nodes)) for n in kept])
                )
                parents.append(nodes[path[top]])
            path_of_pair += [numbers[pair] for pair in pairs]
            labels += [(_NUCLEARITY[node.nuclearity], _RELATION[node.relation]) for node in nodes]
            edus = units.vectors(text)[:, 0].float()
            vectors.append(
                span_weights(torch.tensor([(n.start, n.stop) for n in nodes]), len(edus)) @ edus
            )

        nuclearity, relation = torch.tensor(labels, device=device()).T
        table = self.project(self.standardise(torch.cat(vectors).to(device())))
        table = table + 0.3 * (self.nuclearity(nuclearity) + self.relation(relation))
        steps, mask = pad(paths)
        read = recur(self.path, table[steps], mask)
        forward = read[torch.arange(len(paths)), mask.sum(1) - 1, :WIDTH]
        return torch.cat([table[parents], forward, read[:, 0, WIDTH:]], dim=1)[path_of_pair]
