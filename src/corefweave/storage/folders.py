"""A folder that one run at a time writes to, and whose files change together or not at all.

A save is prepared in a scratch folder inside it: the files in `new`, and in `gone` an empty one for
each that is to go. Making `old` commits it. The files in the way then move there, and the new ones
take their places. If the process dies before that is done, the next one to come finishes it.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from corefweave.errors import CorefweaveError, cannot_write
from corefweave.storage.progress import log

PREFIX = ".saving-"
NEW, GONE, OLD = "new", "gone", "old"


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keep other runs from writing to the folder, and fail now if this one cannot."""
    from filelock import FileLock, Timeout  # slow to import

    lock = FileLock(folder.resolve() / ".corefweave.lock", blocking=False, is_singleton=True)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise CorefweaveError(
            f"The folder {folder} is in use by another run. Wait for it, or choose another folder."
        ) from error
    except OSError as error:
        raise cannot_write(f"the folder {folder}", error) from error
    try:
        if lock.lock_counter == 1:
            with _writing_to(folder):
                Path(mkdtemp(prefix=PREFIX, dir=folder)).rmdir()
                for scratch in _scratches(folder):
                    _finish(scratch)
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows deletes no open file
                Path(lock.lock_file).unlink()
        lock.release()


def settle(folder: Path) -> None:
    """Finish any save that was cut off, so that the folder can be read."""
    if any(_is_committed(s) and not _is_overtaken(s) for s in _scratches(folder)):
        with holding(folder):
            pass


def check_replaceable(paths: Iterable[Path]) -> None:
    """Windows renames no file that a program such as Excel has open."""
    for path in filter(Path.is_file, paths):
        with _unless_open(path):
            path.replace(path)


@contextmanager
def replacing_together(folder: Path, outdated: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch folder, whose files replace those in `folder` if the block succeeds.

    The `outdated` files go with those, and no other is touched. The caller must be `holding` it.
    """
    with _writing_to(folder):
        scratch = Path(mkdtemp(prefix=PREFIX, dir=folder))
        try:
            (scratch / NEW).mkdir()
            yield scratch / NEW
            for name in {path.relative_to(folder) for path in outdated} - {*_names(scratch / NEW)}:
                (scratch / GONE / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / GONE / name).touch()
            for path in filter(Path.is_file, (scratch / NEW).iterdir()):
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            _swap(scratch)
        finally:
            # What is committed, and could be neither done nor undone, is left for the next run.
            if not (_is_committed(scratch) and _names(scratch / NEW)):
                shutil.rmtree(scratch, ignore_errors=True)


def _swap(scratch: Path) -> None:
    """All the old files leave before any new one comes, so that no reader meets a mixture."""
    folder, new = scratch.parent, _names(scratch / NEW)
    old = [folder / name for name in (*new, *_names(scratch / GONE)) if (folder / name).is_file()]
    moves = [(path, scratch / OLD / str(number)) for number, path in enumerate(old)]
    moves += [(scratch / NEW / name, folder / name) for name in new]
    with ExitStack() as undo:
        (scratch / OLD).mkdir()
        undo.callback((scratch / OLD).rmdir)
        for source, target in moves:
            undo.callback(_move_back, source, target)
            with _unless_open(source):
                _move(source, target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        target.replace(source)


def _finish(scratch: Path) -> None:
    folder = scratch.parent
    if _is_overtaken(scratch):
        log.warning("%s has the files of a save that was cut off. Delete it, or move it.", scratch)
        return
    if _is_committed(scratch):
        log.info("Finishing the save to %s that was cut off.", folder)
        for name in _names(scratch / GONE):
            (folder / name).unlink(missing_ok=True)
        for name in _names(scratch / NEW):
            with _unless_open(folder / name):
                _move(scratch / NEW / name, folder / name)
    shutil.rmtree(scratch)


def _is_committed(scratch: Path) -> bool:
    """Format version 1 began with no `old`: it moved the old files into the scratch itself."""
    return any(path.name not in (NEW, GONE) for path in scratch.glob("*"))


def _is_overtaken(scratch: Path) -> bool:
    """A save in that older form may have been left behind, and a later one made."""
    if (scratch / OLD).is_dir() or not _is_committed(scratch):
        return False
    return any((scratch.parent / name).exists() for name in _names(scratch / NEW)[:1])


def _scratches(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_dir, folder.glob(f"{PREFIX}*")))


def _names(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    source.replace(target)


@contextmanager
def _unless_open(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise CorefweaveError(
            f"{path} cannot be replaced. If Excel or another program has it open, close it."
        ) from error


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(f"the folder {folder}", error) from error
