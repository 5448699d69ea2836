"""A result in its folder, read back so that it can be added to, corrected and questioned."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from corefweave.config import Scope
from corefweave.documents import Document, Mention
from corefweave.errors import CorefweaveError, describe
from corefweave.formats.records import read_lines
from corefweave.results.files import DOCUMENTS_FILE, MENTIONS_FILE, NOTES_FILE
from corefweave.storage.files import FORMAT_VERSION, check_version, read_json
from corefweave.storage.progress import log
from corefweave.storage.tables import read_table


class Notes(BaseModel):
    """What the other files do not show. A result of the first release has none."""

    format_version: int = FORMAT_VERSION
    language: str
    scope: Scope
    given: dict[str, list[dict[str, Any]]]  # the mentions that documents came with
    extras: list[str]
    stories: list[dict[str, Any]]
    minor: list[str]  # chains of two or more


class SavedResult:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def exists(self) -> bool:
        return (self.folder / MENTIONS_FILE).is_file()

    @cached_property
    def notes(self) -> Notes | None:
        if not (self.exists() and (path := self.folder / NOTES_FILE).is_file()):
            return None
        try:
            notes = Notes.model_validate(read_json(path))
        except ValidationError as error:
            raise CorefweaveError(f"{path} is damaged: {describe(error)}.") from error
        check_version(notes.format_version, path)
        return notes

    def mentions(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return read_table(self.folder / MENTIONS_FILE, columns)

    @cached_property
    def texts(self) -> dict[str, str]:
        """By id. There are none if the user has taken the documents away."""
        path = self.folder / DOCUMENTS_FILE
        return {r["id"]: r["text"] for r in self._records()} if path.is_file() else {}

    def _records(self) -> list[dict[str, Any]]:
        path = self.folder / DOCUMENTS_FILE
        try:
            records = [from_json(line) for line in read_lines(path) if line.strip()]
            return [record | {"id": record["id"], "text": record["text"]} for record in records]
        except (ValueError, KeyError, TypeError) as error:
            raise CorefweaveError(f"{path} is damaged ({error}). Copy it again.") from error

    def with_added(self, documents: Sequence[Document]) -> list[Document]:
        """Its documents as they were given, then these. One that it has already is not repeated."""
        if not self.exists():
            return list(documents)
        if not self.notes:
            log.warning(
                "The result in %s does not say which mentions were detected, so all are kept as "
                "they are. To detect them anew, resolve the original files again.",
                self.folder,
            )
        merged = {record["id"]: self._as_given(record) for record in self._records()}
        for document in documents:
            earlier = merged.setdefault(document.id, document)
            if earlier.text != document.text:
                raise CorefweaveError(
                    f"The result in {self.folder} has another text with the id {document.id!r}. "
                    "Rename the new one, or resolve all the documents again without --add."
                )
            merged[document.id] = document
        return list(merged.values())

    def _as_given(self, record: dict[str, Any]) -> Document:
        record.pop("includes", None)
        if self.notes:
            del record["mentions"]
            if record["id"] in self.notes.given:
                record["mentions"] = [Mention(**m) for m in self.notes.given[record["id"]]]
        return Document.model_validate(record)

    def dropped_by(self, documents: Sequence[Document]) -> list[str]:
        """The ids of its documents whose texts are not among these."""
        kept = {document.text for document in documents}
        return [name for name, text in self.texts.items() if text not in kept and self.exists()]
