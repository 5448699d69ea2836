"""Binary RST trees over elementary discourse units (EDUs), stored flat so that nothing recurses."""

from collections.abc import Sequence
from typing import NamedTuple

NUCLEARITIES = ("NN", "NS", "SN")
RELATIONS = (  # GUM's coarse classes
    "adversative attribution causal context contingency elaboration evaluation explanation joint "
    "mode organization purpose restatement same-unit topic"
).split()


class Node(NamedTuple):
    """The EDUs from `start` up to `stop`, whose right child begins at `middle`."""

    start: int
    middle: int
    stop: int
    nuclearity: str
    relation: str


Tree = Sequence[Node]  # the inner nodes in pre-order: one fewer than there are EDUs


def right_branching(edus: int, nuclearity: str, relation: str) -> Tree:
    return [Node(start, start + 1, edus, nuclearity, relation) for start in range(edus - 1)]


def ancestors(tree: Tree, edu: int) -> list[Node]:
    """From the root down to the EDU's parent."""
    found = []
    index, start, stop = 0, 0, len(tree) + 1
    while stop - start > 1:
        node = tree[index]
        found.append(node)
        if edu < node.middle:
            index, stop = index + 1, node.middle
        else:
            index, start = index + node.middle - node.start, node.middle
    return found


def shortest_path(tree: Tree, first: int, second: int) -> tuple[list[Node], int]:
    """The nodes from one EDU to another, and the place of their lowest common parent among them.

    An EDU appears as a node without labels. From an EDU to itself, the path is that one node.
    """
    ends = [Node(edu, edu, edu + 1, "", "") for edu in (first, second)]
    if first == second:
        return ends[:1], 0
    up, down = ancestors(tree, first), ancestors(tree, second)
    shared = sum(node.start <= second < node.stop for node in up)
    rising = [ends[0], *reversed(up[shared - 1 :])]
    return [*rising, *down[shared:], ends[1]], len(rising) - 1


def joined(trees: Sequence[Tree]) -> Tree:
    """The trees of consecutive texts under a right-branching, multinuclear JOINT."""
    total, start = sum(len(tree) + 1 for tree in trees), 0
    nodes = []
    for tree in trees:
        stop = start + len(tree) + 1
        if stop < total:
            nodes.append(Node(start, stop, total, "NN", "joint"))
        nodes += [Node(n.start + start, n.middle + start, n.stop + start, *n[3:]) for n in tree]
        start = stop
    return nodes
