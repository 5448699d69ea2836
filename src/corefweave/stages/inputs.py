"""What the stages of the `resolve` target share."""

from pathlib import Path

from corefweave.crossdoc.system import System
from corefweave.saved import SavedModel
from corefweave.shipped import find_model
from corefweave.stages.job import Job
from corefweave.subtopics import number_in_order
from corefweave.tables import read_table
from corefweave.text.collection import Collection

BUCKETS = 1024  # files that the documents are dealt into, and so the most shards that get work


def chosen_model(job: Job) -> SavedModel:
    return SavedModel(find_model(job.config.resolve.model))


def chosen_system(job: Job, *vectors: Path) -> System:
    settings = job.config.resolve
    return chosen_model(job).system([job.scratch, *vectors], settings.effort, settings.threshold)


def labels_of(job: Job, collection: Collection, column: str) -> list[int]:
    """Each document's `subtopic` or `group`."""
    table = read_table(job.input("input_documents") / "groups.parquet", ["document", column])
    labels = dict(table.to_numpy())
    return number_in_order([labels[document.id] for document in collection.documents])
