"""Long sequences at a few bytes an item. A collection has millions of mentions, and as Python's
objects they would take ten times the memory, and as much again in each forked worker."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, repeat
from operator import getitem
from typing import Any, TypeVar

import numpy as np

from corefweave.storage.paging import paged

ROWS_AT_ONCE = 2000  # in Python's objects, which are several times as large
MOST_LISTED = 64  # times the rows that are kept anyway
_AS_THEY_ARE = range(1 << 62)

Value = TypeVar("Value", bound=Hashable)
Row = TypeVar("Row")


class _Compact(Sequence[Row]):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Compact | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


class _Codes(dict[Value, int]):
    """Numbers each value as it first comes."""

    def __init__(self) -> None:
        self.distinct: list[Value] = []

    def __missing__(self, value: Value) -> int:
        self.distinct.append(value)
        return self.setdefault(value, len(self))


class Column(_Compact[Value]):
    """Each distinct value is held once. After `page`, it cannot be changed."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._code_of = _Codes[Value]()
        self.codes: Any = array("B")
        self.distinct = self._code_of.distinct
        self.extend(values)

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Value]:
        return map(self.distinct.__getitem__, self.codes)

    def __getitem__(self, place: Any) -> Any:
        if type(place) is slice:
            return list(map(self.distinct.__getitem__, self.codes[place]))
        return self.distinct[self.codes[place]]

    def __setitem__(self, place: int, value: Value) -> None:
        (code,) = self._encoded([value])
        self.codes[place] = code

    def extend(self, values: Iterable[Value]) -> None:
        codes = self._encoded(values)
        self.codes.frombytes(codes.tobytes())

    def put(self, places: np.ndarray, values: Iterable[Value]) -> None:
        codes = self._encoded(values)
        np.frombuffer(self.codes, codes.dtype)[places] = codes

    def _encoded(self, values: Iterable[Value]) -> np.ndarray:
        """The column's own codes are widened, if these need it."""
        codes = np.fromiter(map(self._code_of.__getitem__, values), np.uint32)
        if (width := np.min_scalar_type(len(self.distinct)).char) != self.codes.typecode:
            self.codes = array(width, self.codes)
        return codes.astype(width)


class Rows(_Compact[Row]):
    """Each is made when it is wanted, from its values in the columns. Those that are no `Column`
    hold natural numbers. The `latest` few rows are kept."""

    def __init__(self, make: Callable[..., Row], *columns: Sequence, latest: int = 1 << 13) -> None:
        self._make, self._columns, self._latest = make, columns, latest
        self._row = self._reader()

    def __len__(self) -> int:
        return len(self._columns[0])

    def __iter__(self) -> Iterator[Row]:
        return map(self._make, *self._columns)

    def __getitem__(self, place: Any) -> Any:
        if type(place) is slice:
            return list(map(self._make, *(column[place] for column in self._columns)))
        return self._row(place)

    def extend(self, rows: Iterable[Sequence]) -> None:
        """By their values, if the columns can grow."""
        columns: Any = self._columns
        for some in batches(rows):
            for column, values in zip(columns, zip(*some, strict=True), strict=True):
                column.extend(values)
        self._row = self._reader()

    def to_read(self) -> Sequence[Row]:
        """A list if they are few, since that is quicker, and else with their columns paged."""
        if len(self) <= MOST_LISTED * self._latest:
            return list(self)
        page(column for column in self._columns if isinstance(column, Column))
        numbers = iter(paged(column for column in self._columns if isinstance(column, array)))
        columns = (next(numbers) if isinstance(c, array) else c for c in self._columns)
        return Rows(self._make, *columns, latest=self._latest)

    def _reader(self) -> Callable[[int], Row]:
        """It reads a `Column`'s parts itself, which is three times as fast as asking each."""
        make = self._make
        codes = [c.codes if isinstance(c, Column) else c for c in self._columns]
        values = [c.distinct if isinstance(c, Column) else _AS_THEY_ARE for c in self._columns]

        @lru_cache(self._latest)
        def row(place: int) -> Row:
            return make(*map(getitem, values, map(getitem, codes, repeat(place))))

        return row


def page(columns: Iterable[Column]) -> None:
    held = [column for column in columns if isinstance(column.codes, array)]
    for column, codes in zip(held, paged(column.codes for column in held), strict=True):
        column.codes = codes
        column._code_of.clear()


def batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    waiting = iter(rows)
    return iter(lambda: list(islice(waiting, ROWS_AT_ONCE)), [])


def integers(count: int) -> list[array]:
    """So many empty columns."""
    return [array("i") for _ in range(count)]
