"""Finding the files to read among a user's files and folders."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from corefweave.formats.records import Refusal, shown
from corefweave.formats.registry import FORMATS
from corefweave.formats.result_files import EVERY_FILE, is_result
from corefweave.formats.web import HTML
from corefweave.storage.progress import log


class InputFile(NamedTuple):
    """Neither name depends on how the input's path was typed."""

    path: Path
    name: str  # its path inside the input folder
    folder: str  # that folder's name, or empty for a file that was named itself


def find_files(inputs: Sequence[Path], ignored: Iterable[Path] = ()) -> list[InputFile]:
    """Each file once, however many of the inputs lead to it."""
    unwanted, files = {path.resolve() for path in ignored}, dict[Path, InputFile]()
    for path in inputs:
        if not path.exists():
            raise Refusal(f"There is no file or folder {shown(path)}.")
        if path.is_dir():
            folder = shown(Path(path.resolve().name))
            for file in (file for file in _inside(path) if file.resolve() not in unwanted):
                name = shown(file.relative_to(path))
                files.setdefault(file.resolve(), InputFile(file, name, folder))
        elif path.suffix.lower() not in FORMATS and len(inputs) == 1:
            raise Refusal(f"{shown(path)} is none of {', '.join(FORMATS)}. Save it as one of them.")
        else:
            files.setdefault(path.resolve(), InputFile(path, shown(Path(path.name)), ""))
    return list(files.values())


def _inside(folder: Path) -> Iterator[Path]:
    """The files at any depth, but for hidden ones, a saved page's parts and an earlier result."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if not any(p.startswith((".", "__MACOSX", "~$")) for p in path.relative_to(folder).parts)
    )
    # A browser saves a page's images, scripts and frames in a folder beside it.
    unwanted = {p.with_name(f"{p.stem}_files") for p in paths if p.suffix.lower() in HTML.suffixes}
    for result in filter(is_result, sorted({p.parent for p in paths if p.name in EVERY_FILE})):
        log.info("Passed over the files of the result in %s.", shown(result))
        unwanted.update(result / name for name in EVERY_FILE)
    return (p for p in paths if not p.is_dir() and unwanted.isdisjoint((p, *p.parents)))
