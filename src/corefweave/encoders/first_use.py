"""Exports to int8 that are too large for the package, and so are made when they are first used."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from corefweave.errors import CorefweaveError
from corefweave.storage.cache import writable_cache
from corefweave.storage.files import digest
from corefweave.storage.fingerprints import source_digest
from corefweave.storage.memo import mark_as_used
from corefweave.storage.progress import log

Opened = TypeVar("Opened")


def exported_once(
    what: str, made_from: Any, export: Callable[[Path], None], opened: Callable[[Path], Opened]
) -> Opened:
    """Both functions take a folder in the cache. `made_from` is all that the export depends on,
    besides the code of this package of encoders."""
    folder = writable_cache() / "vectors" / "int8" / digest([made_from, source_digest("encoders")])
    with suppress(CorefweaveError):  # absent, evicted or damaged
        for path in folder.glob("*.onnx"):
            mark_as_used(path)
        return opened(folder)
    log.info("Exporting %s to int8, which is done once.", what)
    export(folder)
    return opened(folder)
