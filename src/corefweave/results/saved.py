"""A result in its folder, read back so that it can be added to, corrected and questioned."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from corefweave.config import Effort, Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError, describe
from corefweave.formats.jsonl import read_documents
from corefweave.formats.records import encoding_of
from corefweave.formats.result_files import (
    DOCUMENTS_FILE,
    EVERY_FILE,
    MENTIONS_FILE,
    NOTES_FILE,
    QUOTES_FILE,
    RUCOCO_FOLDER,
    UNREAD_FILE,
    files_of,
    has_signature,
    is_result,
    page_parts,
)
from corefweave.formats.rucoco import markup_files, to_markup
from corefweave.results.adding import dropped, version
from corefweave.results.corrections import Correction, kept_corrections
from corefweave.results.earlier_chains import COLUMNS, EarlierChains
from corefweave.results.known_names import KnownName, kept_names
from corefweave.results.store.files import read_store, seal_of, store_files
from corefweave.results.store.rows import rows_of
from corefweave.results.store.store import Store
from corefweave.storage.files import FORMAT_VERSION, check_version, json_text, read_json
from corefweave.storage.folders import check_replaceable, settle
from corefweave.storage.progress import log
from corefweave.storage.tables import read_pieces
from corefweave.text.lang import Language, language

Singletons = Literal["keep", "drop"]
GivenMentions = dict[str, list[dict[str, Any]]]  # by the id of each document that came with its own


class Options(BaseModel, frozen=True):
    """How a result was made, and so how it is added to."""

    model: str | None = None  # as `load` takes it
    effort: Effort = "fast"
    threshold: float | None = None
    singletons: Singletons = "drop"
    read_all: bool = False
    date_column: str | None = None

    def with_given(self, **options: object) -> Self:
        """An option that is None stays as it is."""
        return self.model_copy(update={k: v for k, v in options.items() if v is not None})


class Ledger(BaseModel, frozen=True):
    """What a run hands on to one that resolves only its new documents."""

    recipe: str | None = None  # which that run must share
    added: int = 0  # documents, since all were resolved together
    followed: list[dict[str, Any]] = []  # the corrections whose places the documents have
    problems: list[str] = []  # with the corrections


class Notes(BaseModel):
    """What the other files do not show. A result of the first release has none."""

    format_version: int = FORMAT_VERSION
    language: str
    scope: Scope
    given: GivenMentions
    extras: list[str]
    stories: list[dict[str, Any]]
    minor: list[str]  # chains of two or more
    named: list[str] = []
    options: Options | None = None
    removed: list[str] = []  # the versions of the documents that were taken out
    successors: dict[str, str] = {}  # the chain that each id was merged into
    ledger: Ledger = Ledger()
    seal: str | None = None  # of the store


class Lineage(NamedTuple):
    """What a result that adds to another owes it."""

    versions: frozenset[str] = frozenset()  # of the documents that it has seen, and so may update
    extras: Sequence[str] = ()
    removed: frozenset[str] = frozenset()  # the versions that it takes out, until it is saved


@dataclass
class Earlier:
    """What a run takes over from an earlier result."""

    documents: Sequence[Document]  # as they were given
    found: Store | EarlierChains
    corrections: Sequence[Correction]
    names: Sequence[KnownName]
    options: Options | None
    inherited: Lineage
    successors: Mapping[str, str]
    ledger: Ledger

    @cached_property
    def chains(self) -> EarlierChains:
        found = self.found
        return EarlierChains.in_store(found, found.by_chain) if isinstance(found, Store) else found

    def drop_store(self) -> None:
        """A run that resolves every document again needs only the chains."""
        self.found = self.chains

    def lineage(self, removed_ids: Container[str]) -> Lineage:
        versions, extras, removed = self.inherited
        removed = removed.union(version(d) for d in self.documents if d.id in removed_ids)
        return Lineage(versions.union(map(version, self.documents)) - removed, extras, removed)


class SavedResult:
    def __init__(self, folder: Path) -> None:
        settle(folder)
        self.folder = folder

    def exists(self) -> bool:
        return is_result(self.folder)

    @cached_property
    def notes(self) -> Notes | None:
        if not (path := self.folder / NOTES_FILE).is_file():
            return None
        try:
            notes = Notes.model_validate(read_json(path))
        except ValidationError as error:
            raise CorefweaveError(f"{path} is damaged: {describe(error)}.") from error
        check_version(notes.format_version, path)
        return notes

    @property
    def successors(self) -> Mapping[str, str]:
        return self.notes.successors if self.notes else {}

    @property
    def removed(self) -> set[str]:
        return set(self.notes.removed if self.notes else ())

    @property
    def mentions_file(self) -> Path:
        if not (path := self.folder / MENTIONS_FILE).is_file():
            raise CorefweaveError(
                f"{path} is missing. `corefweave resolve -o {self.folder}` makes it again."
            )
        return path

    @cached_property
    def texts(self) -> dict[str, str]:
        """By id."""
        return {record["id"]: record["text"] for record in self._records()}

    def document_count(self) -> int:
        return sum(1 for _ in self._lines())

    def documents(self) -> list[Document]:
        return list(self.each_document())

    def each_document(self) -> Iterator[Document]:
        """As they were given."""
        try:
            yield from map(self._as_given, self._records())
        except ValidationError as error:
            raise self._damaged(describe(error)) from error

    def earlier(self, *, is_added_to: bool = False) -> Earlier:
        """A folder without a result gives one without documents."""
        if is_added_to:
            self.check_can_be_added_to()
            if self.exists() and not self.notes:
                log.warning(
                    f"The result in {self.folder} does not say which mentions were detected, so "
                    "all are kept as they are. To detect them anew, resolve the original files "
                    "again."
                )
        options, extras = (self.notes.options, self.notes.extras) if self.notes else (None, ())
        corrections, names = kept_corrections(self.folder), kept_names(self.folder)
        documents = self.documents()
        return Earlier(
            documents,
            self._store(documents) or self._chains(documents),
            corrections,
            names,
            options,
            Lineage(extras=extras),
            self.successors,
            self.notes.ledger if self.notes else Ledger(),
        )

    def check_can_be_added_to(self) -> None:
        """An empty folder can, so that a daily job has a way to begin."""
        if not (self.exists() or _is_empty_folder(self.folder)):
            raise CorefweaveError(
                f"{self.folder} holds no result to add to. Check its name, or start one there "
                "without --add."
            )
        if self.exists() and not (path := self.folder / DOCUMENTS_FILE).is_file():
            raise CorefweaveError(
                f"{path} is missing, and no other file has the result's documents. Put it back, or "
                "resolve all the original files again without --add."
            )

    def check_room(self, names: Sequence[str]) -> None:
        """Refuse a save of these files that would overwrite the user's own, or fail half way."""
        for name in (name for name in names if name not in self._own):
            if (path := self.folder / name).exists() and not _is_empty_folder(path):
                raise CorefweaveError(
                    f"{path} would be overwritten, and is no part of a result of corefweave. "
                    "Move it, or choose another folder."
                )
        check_replaceable(self.folder / name for name in self._own)

    def check_kept_by(
        self, documents: Sequence[Document], added_to: Lineage | None, rules: Language
    ) -> None:
        """Refuse a result that lacks a stored document, or was added to an older version of one."""
        if added_to is None:
            self.check_none_dropped(dropped(self.documents(), documents, rules))
            return
        ids = {version(document): document.id for document in documents}
        for taken_out in sorted(self.removed & added_to.versions & ids.keys()):
            raise CorefweaveError(
                f"{ids[taken_out]!r} has since been removed from the result in {self.folder}. Add "
                "to that again, or give replace=True to bring the document back."
            )
        known = added_to.versions.union(added_to.removed, ids)
        if unseen := [stored.id for stored in self.documents() if version(stored) not in known]:
            raise CorefweaveError(
                f"The result in {self.folder} has documents that this one was not added to: "
                f"{len(unseen)}, such as {unseen[0]!r}. Add to it again, or give replace=True to "
                "drop them."
            )

    def check_none_dropped(self, names: Sequence[str]) -> None:
        if names:
            raise CorefweaveError(
                f"This would drop {len(names)} of the documents stored in {self.folder}, such as "
                f"{names[0]!r}. Give --add to keep them, or --replace to drop them. In Python, "
                "those are resolve(previous=…, add=True) and save(replace=True)."
            )

    def files(self) -> Iterator[Path]:
        """Those that a later result replaces. RuCoCo's are told by their content."""
        yield from filter(Path.is_file, (self.folder / name for name in self._own))
        yield from page_parts(self.folder) if self._own else ()
        yield from filter(Path.is_file, store_files(self.folder))
        if RUCOCO_FOLDER in self._own and (self.folder / DOCUMENTS_FILE).is_file():
            with suppress(CorefweaveError):  # then no file can be shown to be an export
                documents = read_documents(self.folder / DOCUMENTS_FILE)
                for path, document in markup_files(self.folder / RUCOCO_FOLDER, documents):
                    exported = json_text(to_markup(document)).encode()
                    yield from [path] if path.is_file() and path.read_bytes() == exported else []

    @cached_property
    def _own(self) -> set[str]:
        """The names of its files."""
        if not self.exists():
            return set()
        own = {name for name in EVERY_FILE if has_signature(self.folder / name)}
        if not self.notes:
            return own | {DOCUMENTS_FILE, MENTIONS_FILE, RUCOCO_FOLDER}
        listed = set(files_of(self.notes.scope, self.notes.extras)) - {QUOTES_FILE}
        return own | (listed if self.notes.options else listed - {UNREAD_FILE})

    def _lines(self) -> Iterator[str]:
        """There are none if the user has taken the documents away."""
        if not (self.exists() and (path := self.folder / DOCUMENTS_FILE).is_file()):
            return
        try:
            with path.open(encoding=encoding_of(path, "utf-8")) as file:
                yield from filter(str.strip, (line.removeprefix("\ufeff") for line in file))
        except UnicodeError as error:
            raise self._damaged(error) from error

    def _records(self) -> Iterator[dict[str, Any]]:
        try:
            for record in map(from_json, self._lines()):
                yield record | {"id": record["id"], "text": record["text"]}
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(error) from error

    def _damaged(self, reason: object) -> CorefweaveError:
        return CorefweaveError(
            f"{self.folder / DOCUMENTS_FILE} is damaged ({reason}). Copy it again or, to start "
            "anew from the original files, delete it."
        )

    def _as_given(self, record: dict[str, Any]) -> Document:
        record.pop("includes", None)
        if self.notes:
            record.pop("mentions", None)
            if record["id"] in self.notes.given:
                record["mentions"] = self.notes.given[record["id"]]
        return Document.model_validate(record)

    def _store(self, documents: list[Document]) -> Store | None:
        """None if there is none, or if it or the documents were changed since they were saved."""
        if not (self.notes and self.notes.seal and self.notes.seal == seal_of(self.folder)):
            return None
        return read_store(self.folder, documents, language(self.notes.language))

    def _chains(self, documents: Sequence[Document]) -> EarlierChains:
        """From the table of mentions or, if that is lost, what the documents show of it."""
        with suppress(CorefweaveError):
            if self.exists():
                pieces = read_pieces(self.mentions_file, COLUMNS)
                rows = (row for piece in pieces for row in rows_of(piece, *COLUMNS))
                return EarlierChains.read(rows, documents)
        rows = (
            (
                r["id"],
                m["start"],
                m["end"],
                m["kind"],
                m["chain"],
                "",
                r["text"][m["start"] : m["end"]],
            )
            for r in self._records()
            for m in r.get("mentions") or ()
            if m.get("chain")
        )
        return EarlierChains.read(rows, documents)


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and all(inside.name.startswith(".") for inside in path.iterdir())
