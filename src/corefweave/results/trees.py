"""Writing each document's discourse tree as an rs3 file."""

from collections.abc import Sequence
from pathlib import Path

from corefweave.discourse.analysis import Analyser
from corefweave.discourse.units import unit_texts
from corefweave.discourse.whole import parse_documents
from corefweave.documents import Document
from corefweave.encoders.vectors import Vectors
from corefweave.formats.rs3 import tree_xml
from corefweave.model.saved import SavedModel
from corefweave.storage.files import cache_folder, file_name, replacing
from corefweave.text.collection import Collection
from corefweave.text.lang import language


def write_trees(folder: Path, documents: Sequence[Document], model: SavedModel) -> int:
    """Gives how many were written: a document without a word has no tree."""
    collection = Collection(documents, language(model.language))
    if not collection.sentences:
        return 0
    encoder, settings = model.parser
    analyser = Analyser(
        model.folder, settings, Vectors(collection, encoder, cache_folder() / "vectors")
    )
    count = 0
    for number, segments, tree in parse_documents(
        analyser, collection, range(len(documents)), "document"
    ):
        edus = unit_texts(collection, segments, list(segments))
        with replacing(folder / f"{file_name(collection.documents[number].id)}.rs3") as scratch:
            scratch.write_bytes(tree_xml(edus, tree))
        count += 1
    return count
