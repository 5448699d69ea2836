"""A model's folder, of either scope, and linking documents with it."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from corefweave.components.links import Linked
from corefweave.components.pairs.description import Description
from corefweave.components.within.span_ranker.system import (
    DocumentDescription,
    link_within_documents,
)
from corefweave.config import EFFORTS, Effort, EncoderSettings, ParserSettings
from corefweave.documents import Document
from corefweave.encoders.hub import fingerprint
from corefweave.errors import CorefweaveError, describe
from corefweave.model.system import System
from corefweave.storage.files import check_version, digest, file_digest, read_json
from corefweave.storage.fingerprints import code_digest
from corefweave.text.collection import Collection


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / "model.json"
        if not path.is_file():
            raise CorefweaveError(
                f"{folder} is not a model: it has no model.json. The workflow writes one to "
                "results/<preset>/model, or to results/<preset>/document_model."
            )
        content = read_json(path)
        check_version(content.get("format_version") if isinstance(content, dict) else None, path)
        try:
            self.description: Description | DocumentDescription = (
                DocumentDescription if content.get("scope") == "document" else Description
            ).model_validate(content)
        except ValidationError as error:
            raise CorefweaveError(f"{path} is damaged: {describe(error)}.") from error

    @property
    def language(self) -> str:
        return getattr(self.description.settings, "language", "en")

    @property
    def efforts(self) -> tuple[Effort, ...]:
        return EFFORTS if isinstance(self.description, Description) else EFFORTS[:1]

    @property
    def parser(self) -> tuple[EncoderSettings, ParserSettings]:
        own = self.description
        if isinstance(own, Description):
            return own.settings.discourse_encoder, own.settings.parser
        return own.settings.document_encoder, own.settings.document_parser

    def system(self, folders: Sequence[Path], effort: Effort, threshold: float | None) -> System:
        if not isinstance(self.description, Description):
            raise CorefweaveError(f"{self.folder} links within documents, not across them.")
        return System(self.folder, self.description, folders, effort, threshold)

    def link(
        self, documents: Sequence[Document], effort: Effort, threshold: float | None, cache: Path
    ) -> Linked:
        vectors = cache / "vectors"
        if isinstance(self.description, DocumentDescription):
            return link_within_documents(
                self.folder, self.description, documents, vectors, threshold
            )
        system = self.system([vectors], effort, threshold)
        collection = Collection(system.with_mentions(documents))
        subtopics = system.subtopics(collection)
        recipe = [
            code_digest("model.system"),
            [file_digest(path) for path in sorted(self.folder.glob("*.*")) if path.is_file()],
            [fingerprint(encoder.name) for encoder in system.settings.encoders(effort)],
            effort,
            threshold,
        ]
        links = system.links(collection, subtopics, cache / "links" / digest(recipe))
        return Linked(collection, links, [])
