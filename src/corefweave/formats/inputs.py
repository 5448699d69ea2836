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
from corefweave.formats.delimited import DELIMITED
from corefweave.formats.finding import InputFile, find_files
from corefweave.formats.ids import Arrival, with_unique_ids
from corefweave.formats.json import JSON
from corefweave.formats.plain import is_table
from corefweave.formats.records import Format, Options, Refusal, column_key, shown
from corefweave.formats.registry import FORMATS
from corefweave.formats.rucoco import from_markup
from corefweave.storage.progress import log

STRUCTURED_KEYS = ("mentions", "sentences", "annotated", "includes")


@dataclass
class InputReader:
    text_column: str = "text"
    id_column: str | None = None
    encoding: str = "utf-8"
    date_column: str | None = None
    skipped: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # files of unknown types

    def read(self, inputs: Sequence[Path]) -> list[Document]:
        return [dated_by(d, self.date_column) for d in with_unique_ids(self.arrivals(inputs))]

    def arrivals(self, inputs: Sequence[Path], ignored: Sequence[Path] = ()) -> list[Arrival]:
        try:
            "".encode(self.encoding)
        except LookupError as error:
            raise Refusal(f"{self.encoding!r} is no encoding. Try utf-16 or cp1252.") from error
        arrivals, places = [], dict[str, str]()
        for file in find_files(inputs, ignored):
            if file.path.suffix.lower() not in FORMATS:
                self.passed_over.append(shown(file.path))
                log.warning("Passed over %s: it is of an unknown type.", shown(file.path))
                continue
            for place, arrival in self._read_or_skip(file):
                name = arrival.document.id
                if arrival.has_own_id and places.setdefault(name, place) is not place:
                    raise Refusal(
                        f"{places[name]} and {place} have the same id, {name!r}. Give each its "
                        "own, or choose another --id-column."
                    )
                arrivals.append(arrival)
        if not arrivals:
            raise Refusal(f"There is no document to read in {', '.join(map(shown, inputs))}.")
        return arrivals

    def _read_or_skip(self, file: InputFile) -> list[tuple[str, Arrival]]:
        before = len(self.skipped)
        try:
            arrivals = list(self._arrivals(file))
        except Refusal:
            raise
        except (CorefweaveError, OSError) as error:
            self._skip(shown(file.path), getattr(error, "strerror", None) or str(error))
            return []
        if not arrivals and before == len(self.skipped):
            self._skip(shown(file.path), "it is empty")
        return arrivals

    def _skip(self, place: str, reason: str) -> None:
        self.skipped.append(place)
        log.warning("Skipped %s: %s.", place, reason)

    def _arrivals(self, file: InputFile) -> Iterator[tuple[str, Arrival]]:
        path, options = file.path, Options(self.text_column, self.encoding)
        form = DELIMITED if is_table(path, options) else FORMATS[path.suffix.lower()]
        records = list(form.records(path, options))
        columns = dict.fromkeys(
            k for r in records if isinstance(r.content, dict) for k in r.content
        )
        text_key, id_key, _ = self._keys(form, columns)
        for number, (where, content) in enumerate(records, start=1):
            place = ", ".join(filter(None, [shown(path), where]))
            if isinstance(content, str):
                self._skip(place, content)
                continue
            text, name = content.get(text_key or ""), content.get(id_key or "")
            if not isinstance(text, str) or not (text.strip() or form.keeps_empty):
                self._skip(place, "it has no text")
                continue
            if not (has_own_id := name not in (None, "")):
                name = f"{file.name}:{number}" if where or form.has_columns else file.name
                if form.names_a_lone_record and len(records) == 1:
                    name = file.name[: -len(path.suffix)]
            others = {key: content[key] for key in content if key not in (text_key, id_key)}
            document = make_document(place, name, text, others, form is JSON)
            yield place, Arrival(document, has_own_id, file.folder)

    def _keys(self, form: Format, columns: dict[str, None]) -> Iterator[str | None]:
        """Those of the text, the id and the date. A column that the user has named must exist."""
        if not form.has_columns:
            yield from ("text", "id", None)
            return
        named = {"text": self.text_column, "id": self.id_column, "date": self.date_column}
        for option, column in named.items():
            key = find_column(columns, column or option)
            if columns and column and not key:
                raise CorefweaveError(
                    f"it has no column {column!r}, only {', '.join(columns)[:200]}. "
                    f"Name one with --{option}-column"
                )
            yield key


def find_column(columns: dict[str, None], wanted: str) -> str | None:
    alike = (name for name in columns if column_key(name) == column_key(wanted))
    return wanted if wanted in columns else next(alike, None)


def dated_by(document: Document, column: str | None) -> Document:
    """With that column as its `date`, if it has it. Another `date` becomes `date_column`."""
    columns = document.model_extra or {}
    key = column and find_column(dict.fromkeys(columns), column)
    if not key or columns[key] == columns.get("date"):
        return document
    displaced = {"date_column": columns["date"]} if "date" in columns else {}
    return document.model_copy(update={**displaced, "date": columns[key]})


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
