"""Values that are made once and used again, in memory that stays bounded."""

import weakref
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

Value = TypeVar("Value")


def recent(method: Callable[[int], Value], size: int) -> Callable[[int], Value]:
    """A bound method with a cache, which does not keep its object alive as `lru_cache` would."""
    reference: Any = weakref.WeakMethod(method)
    return lru_cache(size)(lambda number: reference()(number))
