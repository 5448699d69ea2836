"""Distances between the EDUs of one tree, for any number of pairs at once."""

import numpy as np

from corefweave.text.rst import Tree


class Distances:
    """Each takes two arrays of EDUs: the antecedents', and the anaphors', which are not earlier.

    Every gap between two EDUs is where one node splits. The lowest common ancestor of two EDUs is
    the highest node among the gaps between them, so both tree distances are range minima.
    """

    def __init__(self, tree: Tree) -> None:
        # For each span: its depth, and that of its head EDU in the dependency form of the tree.
        depths = {(0, len(tree) + 1): (0, 0)}
        gaps = np.zeros((len(tree) + 1, 2), int)
        for node in tree:
            depth, head = gaps[node.middle] = depths[node.start, node.stop]
            left_is_head = node.nuclearity != "SN"
            depths[node.start, node.middle] = depth + 1, head + (not left_is_head)
            depths[node.middle, node.stop] = depth + 1, head + left_is_head
        self._edus = np.array([depths[edu, edu + 1] for edu in range(len(tree) + 1)])
        levels = [gaps]  # level n has the minima of the 2**n gaps from each one on
        while 2 ** len(levels) <= len(tree):
            levels.append(np.minimum(levels[-1], np.roll(levels[-1], -(2 ** (len(levels) - 1)), 0)))
        self._minima = np.stack(levels)

    def linear(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """D_Lin."""
        return second - first

    def rhetorical(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """D_Rh: the length of the path between the two in the dependency form of the tree."""
        common = self._common_ancestor(first, second)
        return (self._edus[first] + self._edus[second] - 2 * common)[..., 1]

    def lca(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """D_LCA: how far the anaphor lies below the lowest common ancestor."""
        return (self._edus[second] - self._common_ancestor(first, second))[..., 0]

    def _common_ancestor(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        level = np.log2(np.maximum(second - first, 1)).astype(int)
        halves = np.minimum(first + 1, second), second + 1 - 2**level
        highest = np.minimum(*(self._minima[level, start] for start in halves))
        return np.where((first == second)[..., None], self._edus[first], highest)
