"""Documents as JSON Lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from corefweave.documents import Document
from corefweave.errors import CorefweaveError, describe
from corefweave.formats.json import without_half_pairs
from corefweave.formats.records import read_lines
from corefweave.storage.files import replacing


def read_documents(path: str | Path) -> list[Document]:
    return list(each_document(path))


def each_document(path: str | Path) -> Iterator[Document]:
    for number, line in enumerate(read_lines(Path(path)), start=1):
        if not line.strip():
            continue
        try:
            yield Document.model_validate_json(without_half_pairs(line))
        except ValidationError as error:
            raise CorefweaveError(
                f"{path}, line {number}: {describe(error)}. "
                'Each line must be one document, like {"id": "a1", "text": "..."}.'
            ) from error


def write_documents(path: str | Path, documents: Iterable[Document]) -> None:
    write_lines(Path(path), (d.model_dump_json(exclude_unset=True).encode() for d in documents))


def write_lines(path: Path, lines: Iterable[bytes]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(line + b"\n" for line in lines)
