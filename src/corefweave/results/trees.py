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
from corefweave.storage.cache import writable_cache
from corefweave.storage.files import file_names, replacing
from corefweave.text.collection import Collection


def write_trees(folder: Path, documents: Sequence[Document], model: Pipeline, replace: bool) -> int:
    """Gives how many were written: a document without a word has no tree. Without `replace`, it
    overwrites no file that differs, since the user may have corrected that tree."""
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
    vectors = Vectors(collection, encoder, writable_cache() / "vectors")
    trees, names = {}, file_names(document.id for document in documents)
    for number, segments, tree in parse_documents(
        analyser, collection, vectors, range(len(documents)), "document"
    ):
        edus = unit_texts(collection, segments, list(segments))
        trees[folder / f"{names[collection.documents[number].id]}.rs3"] = tree_xml(edus, tree)
    for path in () if replace else filter(Path.exists, trees):
        if path.read_bytes() != trees[path]:
            raise CorefweaveError(
                f"{path} holds another tree. Give --replace to overwrite it, or choose another -o."
            )
    for path, content in trees.items():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return len(trees)
