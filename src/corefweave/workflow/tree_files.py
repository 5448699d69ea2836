"""How stages store EDUs and trees."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from corefweave.discourse.segmenter import Segments
from corefweave.storage import tables
from corefweave.text.rst import Node, Tree


def write_trees(folder: Path, segments: Segments, trees: Mapping[tuple[int, ...], Tree]) -> None:
    tables.write_table(folder / "segments.parquet", sorted(segments.items()), tables.SEGMENTS)
    rows = [
        (text, *([getattr(node, field) for node in tree] for field in Node._fields))
        for text, tree in trees.items()
    ]
    tables.write_table(folder / "trees.parquet", rows, tables.TREES)


def read_trees(folders: Sequence[Path]) -> tuple[Segments, dict[tuple[int, ...], Tree]]:
    segments = tables.read_shards(folders, "segments.parquet").itertuples(index=False)
    trees = tables.read_shards(folders, "trees.parquet").itertuples(index=False)
    return (
        {sentence: list(starts) for sentence, starts in segments},
        {text: list(map(Node, *fields)) for text, *fields in trees},
    )
