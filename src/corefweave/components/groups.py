"""Sorting items into groups."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from corefweave.storage.columns import Rows
from corefweave.storage.paging import paged_array

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def grouped_numbers(numbers: np.ndarray, keys: np.ndarray) -> Sequence[list[int]]:
    """As the values of `grouped`, for millions. `keys` has one for each of the `numbers`."""
    return members_of(numbers, pd.factorize(keys)[0])


def members_of(numbers: np.ndarray, groups: np.ndarray, count: int = 0) -> Sequence[list[int]]:
    """The `numbers` in each of at least `count` groups, from the group that each is in."""
    members = paged_array(numbers[groups.argsort(kind="stable")])
    bounds = paged_array(np.r_[0, np.bincount(groups, minlength=count).cumsum()]).data
    return Rows(lambda a, b: members[a:b].tolist(), bounds[:-1], bounds[1:], latest=1)


def commonest(values: Iterable[Key | None]) -> Key | None:
    counts = Counter(value for value in values if value is not None)
    return max(counts, key=counts.__getitem__, default=None)
