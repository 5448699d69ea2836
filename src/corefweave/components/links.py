"""The table of links that every system ends with: chains are its connected parts.

Its columns are those of `tables.LINKS`.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from corefweave.components.agglomeration import Link, components
from corefweave.storage.tables import LINKS

STATED = "stated"  # the reason of a link to a name that the text gives as an alias


class ReasonedLink(NamedTuple):
    first: int  # mentions
    second: int
    score: float
    reason: str


def link_table(links: Iterable[Link], source: str) -> pd.DataFrame:
    """For links that come with no bridge and no path."""
    return reasoned_links((*link, source) for link in links)


def reasoned_links(links: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """From two mentions, a score and the reason, which takes the source's place."""
    rows = np.fromiter(map(tuple, links), "i8,i8,f8,O")
    nothing = np.fromiter(repeat(()), object, len(rows))
    columns = *(rows[field] for field in rows.dtype.names or ()), nothing, nothing
    return pd.DataFrame(dict(zip(LINKS, columns, strict=True)))


def join_links(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    if len(filled) == 1:
        return filled[0].reset_index(drop=True)
    return pd.concat(filled, ignore_index=True) if filled else link_table([], "")


def renumbered(links: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    return links.assign(**{end: numbers[links[end].to_numpy()] for end in ("first", "second")})


def chains_of(links: pd.DataFrame, count: int) -> np.ndarray:
    return components(count, np.stack([links["first"], links["second"]], axis=1))
