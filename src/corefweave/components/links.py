"""The table of links that every system ends with: chains are its connected parts.

Its columns are those of `tables.LINKS`.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from corefweave.components.agglomeration import Link, components
from corefweave.storage.tables import LINKS


def link_table(links: Iterable[Link], source: str) -> pd.DataFrame:
    """For links that come with no bridge and no path."""
    rows = [(first, second, score, source, (), ()) for first, second, score in links]
    return pd.DataFrame(rows, columns=list(LINKS)).astype({"first": int, "second": int})


def reasoned_links(links: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """From two mentions, a score and the reason, which takes the source's place."""
    rows = list(links)
    return link_table([(row[0], row[1], row[2]) for row in rows], "").assign(
        source=[row[3] for row in rows]
    )


def join_links(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else link_table([], "")


def renumbered(links: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    return links.assign(**{end: numbers[links[end].to_numpy()] for end in ("first", "second")})


def chains_of(links: pd.DataFrame, count: int) -> np.ndarray:
    return components(count, links[["first", "second"]].to_numpy())
