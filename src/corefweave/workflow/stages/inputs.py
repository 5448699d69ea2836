"""What the stages of the `resolve` target share."""

from pathlib import Path

from corefweave.components.subtopics.grouping import number_in_order
from corefweave.model.saved import SavedModel
from corefweave.model.shipped import find_model
from corefweave.model.system import System
from corefweave.storage.tables import read_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext

BUCKETS = 1024  # files that the documents are dealt into, and so the most shards that get work


def chosen_model(context: StageContext) -> SavedModel:
    return SavedModel(find_model(context.config.resolve.model))


def chosen_system(context: StageContext, *vectors: Path) -> System:
    settings = context.config.resolve
    return chosen_model(context).system(
        [context.scratch, *vectors], settings.effort, settings.threshold
    )


def labels_of(context: StageContext, collection: Collection, column: str) -> list[int]:
    """Each document's `subtopic` or `group`."""
    table = read_table(context.input("input_documents") / "groups.parquet", ["document", column])
    labels = dict(table.to_numpy())
    return number_in_order([labels[document.id] for document in collection.documents])
