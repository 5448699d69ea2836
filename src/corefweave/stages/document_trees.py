"""Parse the ranker's train and dev documents."""

from corefweave.discourse.analysis import Analyser
from corefweave.discourse.whole import parse_documents
from corefweave.stages.document_bench import DocumentBench
from corefweave.stages.job import Job
from corefweave.stages.tree_tables import write_trees


def build(job: Job) -> None:
    bench, config = DocumentBench(job), job.config
    collection = bench.collection
    analyser = Analyser(job.input("document_parser"), config.document_parser, bench.vectors)
    own = job.share(range(len(collection.documents)))
    parsed = list(parse_documents(analyser, collection, own, config.document_trees.unit))
    write_trees(
        job.output,
        {sentence: starts for each in parsed for sentence, starts in each.segments.items()},
        {tuple(each.segments): each.tree for each in parsed},
    )
