"""Values that are made once and used again, in memory that stays bounded."""

import weakref
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def recent(method: Callable[[Key], Value], size: int) -> Callable[[Key], Value]:
    """A bound method with a cache, which does not keep its object alive as `lru_cache` would."""
    reference: Any = weakref.WeakMethod(method)
    return lru_cache(size)(lambda key: reference()(key))
