"""The ranker's inputs, from the stored trees."""

from corefweave.components.within.span_ranker.inputs import Input, make_input
from corefweave.discourse.whole import Parsed
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.tree_tables import read_trees


def read_inputs(
    context: StageContext, collection: Collection, split: str, most: int | None = None
) -> list[Input]:
    """Documents are in the order of a hash, so the first few are a fair sample."""
    segments, trees = read_trees(context.inputs("document_trees"))
    parsed = [
        Parsed(number, {sentence: segments[sentence] for sentence in text}, trees[tuple(text)])
        for number, text in enumerate(collection.document_sentences)
        if text and collection.documents[number].split == split
    ]
    return [make_input(collection, own, context.config.ranker.ner) for own in parsed[:most]]
