"""Parse the bridged texts, and the documents that hold candidates of their own."""

from corefweave.discourse.analysis import analyse
from corefweave.discourse.tree import Node
from corefweave.stages.job import Job
from corefweave.stages.tables import SEGMENTS, TREES, read_table, write_table
from corefweave.stages.workbench import Workbench


def build(job: Job) -> None:
    texts = read_table(job.input("bridges") / "texts.parquet").parsed
    units, trees = analyse(job.input("parser"), job.config.parser, Workbench(job).vectors(), texts)
    write_table(job.output / "segments.parquet", sorted(units.segments.items()), SEGMENTS)
    rows = [
        (text, *([getattr(node, field) for node in tree] for field in Node._fields))
        for text, tree in trees.items()
    ]
    write_table(job.output / "trees.parquet", rows, TREES)
