"""Group each split's documents into subtopics, and say how many gold links that keeps."""

from corefweave.components.subtopics.grouping import (
    cut_into_blocks,
    group_documents,
    share_of_links_kept,
)
from corefweave.documents import KINDS, SPLITS
from corefweave.formats.jsonl import read_documents
from corefweave.storage.tables import BLOCKS, SUBTOPICS, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext


def build(context: StageContext) -> None:
    documents = read_documents(context.input("corpus") / "documents.jsonl")
    subtopic_of: dict[str, int] = {}
    report = {}
    for split in (own for own in SPLITS if any(d.split == own for d in documents)):
        collection = Collection(document for document in documents if document.split == split)
        subtopics = group_documents(collection, context.config.subtopics, context.config.seed)
        start = max(subtopic_of.values(), default=-1) + 1
        subtopic_of |= {
            d.id: start + s for d, s in zip(collection.documents, subtopics, strict=True)
        }
        report[split] = {
            "subtopics": len(set(subtopics)),
            "links_kept": {
                kind: share_of_links_kept(collection, subtopics, kind) for kind in KINDS
            },
        }
    write_table(context.output / "subtopics.parquet", list(subtopic_of.items()), SUBTOPICS)

    collection = Collection(document for document in documents if document.split != "test")
    subtopics = [subtopic_of[document.id] for document in collection.documents]
    blocks = cut_into_blocks(collection, subtopics, context.config.subtopics)
    write_table(context.output / "blocks.parquet", list(blocks), BLOCKS)
    context.report(report)
