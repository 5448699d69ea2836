"""Link the mentions inside a shard's blocks: scores and, at `accurate`, bridges and trees."""

from corefweave.formats.jsonl import read_documents
from corefweave.storage.tables import LINKS, SITES, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.inputs import chosen_system, labels_of


def build(context: StageContext) -> None:
    folder = context.inputs("input_vectors")[context.shard]
    collection = Collection(read_documents(folder / "documents.jsonl"))
    links, block_of = chosen_system(context, folder).links_within(
        collection, labels_of(context, collection, "group"), context.scratch / "links"
    )
    ids = [collection.documents[mention.document].id for mention in collection.mentions]
    write_table(context.output / "sites.parquet", list(zip(ids, block_of, strict=True)), SITES)
    write_table(context.output / "links.parquet", links, LINKS)
