"""Where a corpus comes from, and what the right copy of it holds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from corefweave.documents import Document

GITHUB = "https://raw.githubusercontent.com"


class File(NamedTuple):
    name: str
    url: str
    sha256: str | None
    folder: str | None = None  # in `data_dir`, if that is not the corpus's name
    blob: str | None = None  # git's SHA-1 of it, where no SHA-256 is known


class Corpus(NamedTuple):
    name: str
    read: Callable[..., list[Document]]
    files: Sequence[File]  # in the order that the reader takes them
    counts: dict[str, dict[str, int]]  # by split
    complete: bool = True  # if not, the counts are of a partial copy, and upstream's may be higher
    checked_to_the_mention: bool = False  # then a copy that was packed anew is as good
    is_treebank: bool = False
    notice: str | None = None  # what its licence asks of those who use a model trained on it

    def path(self, file: File) -> str:
        return f"{file.folder or self.name}/{file.name}"


def files_at(base: str, checksums: dict[str, str | None], folder: str | None = None) -> list[File]:
    return [
        File(name, f"{base}/{name.replace('+', '%2B')}", sha256, folder)
        for name, sha256 in checksums.items()
    ]


def by_split(names: Sequence[str], **splits: Sequence[int]) -> dict[str, dict[str, int]]:
    return {split: dict(zip(names, counts, strict=True)) for split, counts in splits.items()}
