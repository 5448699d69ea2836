"""Writing each document's discourse tree as an rs3 file."""

from collections.abc import Sequence
from pathlib import Path

from corefweave.components.base import ModelFiles
from corefweave.config import EncoderSettings, ParserSettings
from corefweave.discourse.analysis import Analyser, parse_documents
from corefweave.discourse.units import unit_texts
from corefweave.documents import Document
from corefweave.encoders.backends import frozen_encoder
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.formats.rs3 import tree_xml
from corefweave.model.pipeline import Pipeline
from corefweave.storage.files import cache_folder, file_names, replacing
from corefweave.text.collection import Collection


def write_trees(folder: Path, documents: Sequence[Document], model: Pipeline) -> int:
    """Gives how many were written: a document without a word has no tree."""
    if not (model.folder / "parser.safetensors").is_file():
        raise CorefweaveError(
            f"The model in {model.folder} has no discourse parser. Leave out --model."
        )
    collection = Collection(documents, model.language)
    files = ModelFiles(model.folder, model.description.model_dump())
    within = "document_parser" in model.description.settings
    encoder = files.read(
        f"settings.{'document' if within else 'discourse'}_encoder", EncoderSettings
    )
    settings = files.read(f"settings.{'document_' * within}parser", ParserSettings)
    analyser = Analyser(model.folder, settings, frozen_encoder(encoder).width)
    vectors = Vectors(collection, encoder, cache_folder() / "vectors")
    count, names = 0, file_names(document.id for document in documents)
    for number, segments, tree in parse_documents(
        analyser, collection, vectors, range(len(documents)), "document"
    ):
        edus = unit_texts(collection, segments, list(segments))
        with replacing(folder / f"{names[collection.documents[number].id]}.rs3") as scratch:
            scratch.write_bytes(tree_xml(edus, tree))
        count += 1
    return count
