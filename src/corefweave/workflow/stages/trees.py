"""Parse the bridged texts, and the documents that hold candidates of their own."""

from corefweave.discourse.analysis import Analyser
from corefweave.storage.tables import read_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.tree_tables import write_trees
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    texts = context.share(
        sorted(set(read_table(context.input("bridges") / "texts.parquet").parsed))
    )
    analyser = Analyser(
        context.input("parser"), context.config.parser, TrainingData(context).vectors()
    )
    units, trees = analyser.analyse(texts)
    write_trees(context.output, units.segments, trees)
