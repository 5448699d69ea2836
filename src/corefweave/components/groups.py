"""Sorting items into groups."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from corefweave.storage.columns import Rows

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def grouped_numbers(numbers: np.ndarray, keys: np.ndarray) -> Sequence[list[int]]:
    """As the values of `grouped`, for millions. `keys` has one for each of the `numbers`."""
    groups = pd.factorize(keys)[0]
    members, bounds = numbers[groups.argsort(kind="stable")], np.r_[0, np.bincount(groups).cumsum()]
    return Rows(lambda a, b: members[a:b].tolist(), bounds[:-1].data, bounds[1:].data)


def commonest(values: Iterable[Key | None]) -> Key | None:
    counts = Counter(value for value in values if value is not None)
    return max(counts, key=counts.__getitem__, default=None)
