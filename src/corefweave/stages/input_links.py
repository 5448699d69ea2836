"""Link the mentions inside a shard's blocks: scores and, at `accurate`, bridges and trees."""

from corefweave.formats.jsonl import read_documents
from corefweave.stages.inputs import chosen_system, labels_of
from corefweave.stages.job import Job
from corefweave.tables import LINKS, SITES, write_table
from corefweave.text.collection import Collection


def build(job: Job) -> None:
    folder = job.inputs("input_vectors")[job.shard]
    collection = Collection(read_documents(folder / "documents.jsonl"))
    links, block_of = chosen_system(job, folder).links_within(
        collection, labels_of(job, collection, "group"), job.scratch / "links"
    )
    ids = [collection.documents[site.document].id for site in collection.sites]
    write_table(job.output / "sites.parquet", list(zip(ids, block_of, strict=True)), SITES)
    write_table(job.output / "links.parquet", links, LINKS)
