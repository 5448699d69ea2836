"""The ranker's inputs, from the stored trees."""

from corefweave.discourse.whole import Parsed
from corefweave.stages.job import Job
from corefweave.stages.tree_tables import read_trees
from corefweave.text.collection import Collection
from corefweave.withindoc.inputs import Input, make_input


def read_inputs(
    job: Job, collection: Collection, split: str, most: int | None = None
) -> list[Input]:
    """Documents are in the order of a hash, so the first few are a fair sample."""
    segments, trees = read_trees(job.inputs("document_trees"))
    parsed = [
        Parsed(number, {sentence: segments[sentence] for sentence in text}, trees[tuple(text)])
        for number, text in enumerate(collection.document_sentences)
        if text and collection.documents[number].split == split
    ]
    return [make_input(collection, own, job.config.ranker.ner) for own in parsed[:most]]
