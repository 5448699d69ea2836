"""Parse the bridged texts, and the documents that hold candidates of their own."""

from corefweave.discourse.analysis import Analyser
from corefweave.stages.job import Job
from corefweave.stages.tree_tables import write_trees
from corefweave.stages.workbench import Workbench
from corefweave.tables import read_table


def build(job: Job) -> None:
    texts = job.share(sorted(set(read_table(job.input("bridges") / "texts.parquet").parsed)))
    analyser = Analyser(job.input("parser"), job.config.parser, Workbench(job).vectors())
    units, trees = analyser.analyse(texts)
    write_trees(job.output, units.segments, trees)
