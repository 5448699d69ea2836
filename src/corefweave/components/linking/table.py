"""The table of scored mention pairs that passes from step to step.

Its columns are `block`, `kind`, `first` and `second` (mentions, the earlier first) and `logit`.
It is sparse: a pair that is absent is taken not to corefer.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from corefweave.storage.tables import PAIRS
from corefweave.text.collection import Block, Collection

LEAST_LOGIT = -5.3  # a probability of 0.005


def block_pairs(
    collection: Collection, block: Block, index: np.ndarray, logits: np.ndarray
) -> pd.DataFrame:
    """From `index`, [pairs, 2], which counts within `block.mentions`."""
    kept = logits > LEAST_LOGIT
    first, second = np.array(block.mentions)[index[kept]].T
    kinds = np.array([collection.mentions[m].kind for m in block.mentions])[index[kept, 0]]
    return pd.DataFrame(
        dict(zip(PAIRS, (block.number, kinds, first, second, logits[kept]), strict=True))
    )


def join_pairs(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)


def are_linked(collection: Collection, pairs: np.ndarray) -> np.ndarray:
    """Whether each of [pairs, 2] is in one gold chain."""
    chains, _ = pd.factorize(np.array(collection.gold_chains(), dtype=object))
    return (chains[pairs[:, 0]] == chains[pairs[:, 1]]) & (chains[pairs[:, 0]] >= 0)


def training_weights(pairs: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """Less for the pairs of long chains: those grow as a square, but the metrics count mentions."""
    chain_sizes = 1 + np.bincount(pairs[linked].ravel(), minlength=pairs.max(initial=0) + 1)
    return (chain_sizes[pairs].prod(1) ** -0.125).astype(np.float32)
