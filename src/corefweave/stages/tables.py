"""The Parquet tables that stages pass on. Sentences and mentions are numbered as in `Workbench`."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corefweave.storage import FORMAT_VERSION, check_version

_NUMBER, _NUMBERS, _STRING = pa.int64(), pa.list_(pa.int64()), pa.string()
_PAIR = {"block": _NUMBER, "kind": _STRING, "first": _NUMBER, "second": _NUMBER}

SUBTOPICS = {"document": _STRING, "subtopic": _NUMBER}
BLOCKS = {"number": _NUMBER, "subtopic": _NUMBER, "sentences": _NUMBERS, "sites": _NUMBERS}
ORDERS = {"split": _STRING, "source": _STRING, "better": _NUMBERS, "worse": _NUMBERS}
MATRIX = {"sentence": _NUMBER, "coherence": pa.list_(pa.float32())}  # a row of the matrix each
PAIRS = {**_PAIR, "logit": pa.float32()}
CANDIDATES = {**_PAIR, "early": _NUMBER, "late": _NUMBER}
TEXTS = {**_PAIR, "text": _NUMBERS, "parsed": _NUMBERS}
SEGMENTS = {"sentence": _NUMBER, "starts": _NUMBERS}
TREES = {
    "text": _NUMBERS,
    "start": _NUMBERS,
    "middle": _NUMBERS,
    "stop": _NUMBERS,
    "nuclearity": pa.list_(_STRING),
    "relation": pa.list_(_STRING),
}


def write_table(
    path: Path, rows: pd.DataFrame | list[tuple], columns: dict[str, pa.DataType]
) -> None:
    schema = pa.schema(columns, metadata={"format_version": str(FORMAT_VERSION)})
    frame = pd.DataFrame(rows, columns=list(columns))
    pq.write_table(pa.table({name: frame[name].tolist() for name in columns}, schema=schema), path)


def read_table(path: Path) -> pd.DataFrame:
    """Lists come back as tuples, so that they can be keys."""
    table = pq.read_table(path)
    check_version((table.schema.metadata or {}).get(b"format_version", b"none").decode(), path)
    frame = table.to_pandas()
    for field in table.schema:
        if pa.types.is_list(field.type):
            frame[field.name] = pd.Series(map(tuple, table[field.name].to_pylist()), dtype=object)
    return frame
