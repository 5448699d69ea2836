"""Files that appear whole or not at all, and that carry a format version."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corefweave.errors import CorefweaveError

FORMAT_VERSION = 1


def cache_folder() -> Path:
    return Path(os.environ.get("COREFWEAVE_CACHE") or "~/.cache/corefweave").expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def file_name(name: str) -> str:
    """One harmless part of a path, and a different one for each name."""
    safe = re.sub(r"^\.|[^\w.-]", lambda match: f"%{match[0].encode().hex().upper()}", name) or "%"
    return safe if len(safe.encode()) <= 180 else f"{safe[:40]}-{digest(name)}"


def check_version(found: object, path: Path) -> None:
    if str(found) != str(FORMAT_VERSION):
        raise CorefweaveError(
            f"{path} has format version {found}, but this corefweave reads version "
            f"{FORMAT_VERSION}. Upgrade corefweave, or make the file again."
        )


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as scratch:
        scratch.write_text(
            json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
        )


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise CorefweaveError(f"{path} is not valid JSON: {error}.") from error


def digest(content: object) -> str:
    return bytes_digest(json.dumps(content, sort_keys=True).encode())[:24]


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
