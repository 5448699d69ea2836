"""Group each split's documents into subtopics, and say how many gold links that keeps."""

from corefweave.config import Config
from corefweave.documents import KINDS
from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.subtopics import (
    cluster_documents,
    kmeans_documents,
    make_blocks,
    number_in_order,
    share_of_links_kept,
)
from corefweave.tables import BLOCKS, SUBTOPICS, write_table
from corefweave.text.collection import Collection


def build(job: Job) -> None:
    documents = read_documents(job.input("corpus") / "documents.jsonl")
    subtopic_of: dict[str, int] = {}
    report = {}
    for split in ("train", "dev", "test"):
        collection = Collection(document for document in documents if document.split == split)
        subtopics = _group(collection, job.config)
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
    write_table(job.output / "subtopics.parquet", list(subtopic_of.items()), SUBTOPICS)

    collection = Collection(document for document in documents if document.split != "test")
    subtopics = [subtopic_of[document.id] for document in collection.documents]
    blocks = make_blocks(collection, subtopics, job.config.subtopics.block_mentions)
    write_table(job.output / "blocks.parquet", list(blocks), BLOCKS)
    job.report(report)


def _group(collection: Collection, config: Config) -> list[int]:
    settings = config.subtopics
    if settings.method == "average_link":
        return cluster_documents(collection, settings.distance)
    gold = number_in_order(
        [getattr(document, "subtopic", None) for document in collection.documents]
    )
    if settings.method == "gold":
        return gold
    return kmeans_documents(collection, settings.k or len(set(gold)), config.seed)
