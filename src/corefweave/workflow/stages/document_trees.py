"""Parse the ranker's train and dev documents."""

from corefweave.discourse.analysis import Analyser
from corefweave.discourse.whole import parse_documents
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.document_bench import DocumentData
from corefweave.workflow.stages.tree_tables import write_trees


def build(context: StageContext) -> None:
    data, config = DocumentData(context), context.config
    collection = data.collection
    analyser = Analyser(context.input("document_parser"), config.document_parser, data.vectors)
    own = context.share(range(len(collection.documents)))
    parsed = list(parse_documents(analyser, collection, own, config.document_trees.unit))
    write_trees(
        context.output,
        {sentence: starts for each in parsed for sentence, starts in each.segments.items()},
        {tuple(each.segments): each.tree for each in parsed},
    )
