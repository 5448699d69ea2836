"""Encode a shard of the user's collection, and find its mentions."""

from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.model.known_answer import check_known_answer
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.encoding import keep_vectors
from corefweave.workflow.stages.inputs import chosen_model, chosen_system


def build(context: StageContext) -> None:
    check_known_answer(chosen_model(context), context.config.resolve.effort)
    system = chosen_system(context)
    paths = context.share(sorted(context.input("input_documents").glob("*.jsonl")))
    documents = system.with_mentions([d for path in paths for d in read_documents(path)])
    system.encode(Collection(documents))
    write_documents(context.output / "documents.jsonl", documents)
    keep_vectors(context)
