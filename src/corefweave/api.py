"""Applying a trained model to documents."""

from collections.abc import Iterable
from pathlib import Path

from corefweave.config import EFFORTS, Effort
from corefweave.crossdoc.system import System
from corefweave.documents import Document, check_unique_ids
from corefweave.errors import CorefweaveError
from corefweave.progress import log
from corefweave.storage import cache_folder
from corefweave.subtopics import check_size, cluster_documents
from corefweave.text.collection import Collection

SHIPPED_MODEL = Path(__file__).parent / "models" / "en"


def resolve(
    documents: Iterable[Document], *, effort: Effort = "fast", model: str | Path | None = None
) -> list[Document]:
    """Copies of the documents, in the same order, in which every mention has its chain.

    `model` is a folder that the workflow wrote; by default, the English model in the package.
    """
    if effort not in EFFORTS:
        raise CorefweaveError(f"effort must be 'fast' or 'accurate', not {effort!r}.")
    documents = list(documents)
    check_size(documents)
    check_unique_ids(documents)
    for document in documents:
        if document.mentions is None:
            raise CorefweaveError(
                f"Document {document.id!r} has no 'mentions', and this model does not detect "
                "them. List its mentions, or give an empty list."
            )
    system = System.load(SHIPPED_MODEL if model is None else Path(model))
    if (method := system.settings.subtopics.method) != "average_link":
        log.warning("This model was scored with %s subtopics, but uses average_link here.", method)
    collection = Collection(documents)
    subtopics = cluster_documents(collection, system.settings.subtopics.distance)
    chains = system.chains(collection, subtopics, effort, cache_folder() / "vectors")
    resolved = collection.with_chains(chains)
    return [resolved[document.id] for document in documents]
