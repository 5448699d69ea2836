"""Reading a user's files and folders as documents.

What is broken or empty is named and skipped. What would make the result wrong, such as a duplicate
id or an offset outside its text, refuses the whole input.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from corefweave.documents import Document
from corefweave.errors import CorefweaveError, describe
from corefweave.formats.json import JSON
from corefweave.formats.records import Options, Refusal, column_key, shown
from corefweave.formats.registry import FORMATS
from corefweave.formats.rucoco import from_markup
from corefweave.formats.web import HTML
from corefweave.storage.progress import log

STRUCTURED_KEYS = ("mentions", "sentences", "annotated", "includes")


@dataclass
class InputReader:
    text_column: str = "text"
    id_column: str | None = None
    encoding: str = "utf-8"
    skipped: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # files of unknown types

    def read(self, inputs: Sequence[Path], *ignored: Path) -> list[Document]:
        """A folder is searched at any depth, but for hidden files and what is `ignored`."""
        try:
            "".encode(self.encoding)
        except LookupError as error:
            raise Refusal(f"{self.encoding!r} is no encoding. Try utf-16 or cp1252.") from error
        documents: dict[str, tuple[str, Document]] = {}
        for path, name in [
            file for given in inputs for file in _files(given, len(inputs), ignored)
        ]:
            if path.suffix.lower() not in FORMATS:
                self.passed_over.append(shown(path))
                log.warning("Passed over %s: it is of an unknown type.", shown(path))
                continue
            for place, document in self._read_or_skip(path, name):
                if document.id in documents:
                    raise Refusal(
                        f"{documents[document.id][0]} and {place} have the same id, "
                        f"{document.id!r}. Give each its own, or choose another --id-column."
                    )
                documents[document.id] = place, document
        if not documents:
            raise Refusal(f"There is no document to read in {', '.join(map(shown, inputs))}.")
        return [document for _, document in documents.values()]

    def _read_or_skip(self, path: Path, name: str) -> list[tuple[str, Document]]:
        before = len(self.skipped)
        try:
            documents = list(self._documents(path, name))
        except Refusal:
            raise
        except (CorefweaveError, OSError) as error:
            self._skip(shown(path), getattr(error, "strerror", None) or str(error))
            return []
        if not documents and before == len(self.skipped):
            self._skip(shown(path), "it is empty")
        return documents

    def _skip(self, place: str, reason: str) -> None:
        self.skipped.append(place)
        log.warning("Skipped %s: %s.", place, reason)

    def _documents(self, path: Path, name: str) -> Iterator[tuple[str, Document]]:
        form = FORMATS[path.suffix.lower()]
        records = list(form.records(path, Options(self.text_column, self.encoding)))
        columns = dict.fromkeys(
            k for r in records if isinstance(r.content, dict) for k in r.content
        )
        wanted = (self.text_column, self.id_column or "id") if form.has_columns else ("text", "id")
        text_key, id_key = (find_column(columns, column) for column in wanted)
        for key, column, option in ((text_key, wanted[0], "text"), (id_key, self.id_column, "id")):
            if form.has_columns and columns and column and not key:
                raise CorefweaveError(
                    f"it has no column {column!r}, only {', '.join(columns)[:200]}. "
                    f"Name one with --{option}-column"
                )
        for number, (where, content) in enumerate(records, start=1):
            place = ", ".join(filter(None, [shown(path), where]))
            if isinstance(content, str):
                self._skip(place, content)
                continue
            text, given = content.get(text_key or ""), content.get(id_key or "")
            if not isinstance(text, str) or not (text.strip() or form.keeps_empty):
                self._skip(place, "it has no text")
                continue
            if not form.has_columns:
                given = given or (f"{name}:{number}" if where else name)
            elif given in (None, ""):
                alone = form.names_a_lone_record and len(records) == 1
                given = name[: -len(path.suffix)] if alone else f"{name}:{number}"
            others = {key: content[key] for key in content if key not in (text_key, id_key)}
            yield place, make_document(place, given, text, others, form is JSON)


def _files(path: Path, inputs: int, ignored: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each file with its name: inside the one folder, or as typed if there are several inputs."""
    if not path.exists():
        raise Refusal(f"There is no file or folder {shown(path)}.")
    if not path.is_dir():
        if path.suffix.lower() not in FORMATS and inputs == 1:
            raise Refusal(f"{shown(path)} is none of {', '.join(FORMATS)}. Save it as one of them.")
        yield path, shown(path if inputs > 1 else Path(path.name))
        return
    files = sorted(path.rglob("*"))
    # A browser saves a page's images, scripts and frames in a folder beside it.
    assets = {f.with_name(f"{f.stem}_files") for f in files if f.suffix.lower() in HTML.suffixes}
    for file in files:
        inside = file.relative_to(path)
        hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in inside.parts)
        is_ignored = any(file.resolve().is_relative_to(other.resolve()) for other in ignored)
        if not (hidden or is_ignored or file.is_dir() or assets.intersection(file.parents)):
            yield file, shown(file if inputs > 1 else inside)


def find_column(columns: dict[str, None], wanted: str) -> str | None:
    alike = (name for name in columns if column_key(name) == column_key(wanted))
    return wanted if wanted in columns else next(alike, None)


def make_document(
    place: str, name: Any, text: str, others: dict[str, Any], is_json: bool
) -> Document:
    record: dict[str, Any] = {}
    for key, value in others.items():
        # A column of the user's may have a name that means something else here.
        is_plain = value is not None and not isinstance(value, list | dict)
        if key in ("id", "text") or (key in STRUCTURED_KEYS and is_plain):
            key = f"{key}_column"
        record["date" if column_key(key) == "date" and "date" not in others else key] = value
    try:
        if is_json and isinstance(record.get("includes"), list) and "entities" in record:
            return from_markup(str(name), {**record, "text": text})
        return Document.model_validate({"id": name, "text": text, **record})
    except ValueError as error:
        reason = describe(error) if isinstance(error, ValidationError) else error
        raise Refusal(f"{place}: {reason}.") from error
