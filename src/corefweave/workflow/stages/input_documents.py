"""Read a user's collection, and group it so that shards can work apart."""

from corefweave.formats.inputs import InputReader
from corefweave.formats.jsonl import write_documents
from corefweave.storage.tables import GROUPS, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.inputs import BUCKETS, chosen_system


def build(context: StageContext) -> None:
    settings = context.config.resolve
    reader = InputReader(settings.text_column, settings.id_column, settings.encoding)
    documents = reader.read(settings.inputs)
    collection = Collection(documents)
    system = chosen_system(context)
    subtopics = system.subtopics(collection)
    groups = system.groups(collection, subtopics)
    places = dict(
        zip((d.id for d in collection.documents), zip(subtopics, groups, strict=True), strict=True)
    )
    write_table(
        context.output / "groups.parquet", [(d.id, *places[d.id]) for d in documents], GROUPS
    )

    buckets: dict[int, list] = {}
    for document in documents:
        buckets.setdefault(places[document.id][1] % BUCKETS, []).append(document)
    for number, own in buckets.items():
        write_documents(context.output / f"{number}.jsonl", own)
    context.report({"documents": len(documents), "skipped": reader.skipped})
