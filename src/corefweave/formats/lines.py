"""The lines of a text file."""

from pathlib import Path

from corefweave.errors import CorefweaveError


def read_lines(path: Path) -> list[str]:
    try:
        # Not splitlines(): it also breaks at characters that JSON allows inside a string.
        return path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise CorefweaveError(
            f"{path} is not UTF-8 (see byte {error.start}). Save it as UTF-8."
        ) from error
