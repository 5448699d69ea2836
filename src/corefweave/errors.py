"""The errors that are the user's to fix."""

import errno
from pathlib import Path

from pydantic import ValidationError


class CorefweaveError(Exception):
    """Bad input, config or environment. The message says what to do."""


class WriteError(CorefweaveError, OSError):
    """The system refused to write, and the message says where."""

    def __str__(self) -> str:
        return str(self.strerror)


def cannot_write(place: str | Path, error: OSError) -> WriteError:
    if isinstance(error, WriteError):
        error = error.__cause__ if isinstance(error.__cause__, OSError) else error
    advice = ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        advice = (
            ". Free some space, or set COREFWEAVE_CACHE to a larger disk, and run it again: what "
            "was finished is kept."
        )
    return WriteError(error.errno, f"Cannot write to {place}: {error.strerror or error}{advice}")


def describe(error: ValidationError) -> str:
    """A validation failure on one line: where, what and which value."""
    problems = []
    for problem in error.errors():
        where = ".".join(str(part) for part in problem["loc"])
        what = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            what = "unknown key"
        elif where and isinstance(problem["input"], str | int | float):
            what += f", not {problem['input']!r:.60}"
        problems.append(f"{where}: {what}" if where else what)
    return "; ".join(problems[:3])
