"""A saved table of mentions, read a piece at a time, so that a question needs little memory."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from corefweave.errors import CorefweaveError
from corefweave.results.saved import SavedResult
from corefweave.results.tables import MENTIONS
from corefweave.storage.tables import open_parquet

ROWS_AT_ONCE = 20_000
LAST_COLUMNS = "type", "sentence"  # known by their place, since a user's columns keep these names


def mention_pieces(saved: SavedResult, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    """From the leading chains down. No piece cuts a chain, and there is at least one. In a result
    of the first release, the LAST_COLUMNS are None."""
    if not saved.exists():
        raise CorefweaveError(f"{saved.folder} holds no result of `corefweave resolve`.")
    waiting: list[pd.DataFrame] = []
    for batch in _batches(saved.mentions_file, columns, has_last=bool(saved.notes)):
        is_last = batch.chain == batch.chain.iat[-1]
        if not is_last.all():
            yield pd.concat([*waiting, batch[~is_last]], ignore_index=True)
            waiting = []
        waiting.append(batch[is_last])
    yield pd.concat(waiting, ignore_index=True) if waiting else pd.DataFrame(columns=[*columns])


def _batches(path: Path, columns: Sequence[str], has_last: bool) -> Iterator[pd.DataFrame]:
    with open_parquet(path) as file:
        stored = {name: name for name in MENTIONS}
        stored |= zip(LAST_COLUMNS, file.schema_arrow.names[-2:], strict=True) if has_last else ()
        ours = {stored[name]: name for name in columns if name in stored}
        absent = dict.fromkeys(name for name in columns if name not in stored)
        for batch in file.iter_batches(ROWS_AT_ONCE, columns=[*ours]):
            yield batch.to_pandas().rename(columns=ours).assign(**absent)
