"""The one error that is the user's to fix."""

from pydantic import ValidationError


class CorefweaveError(Exception):
    """Bad input, config or environment. The message says what to do."""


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
