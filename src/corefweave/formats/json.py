"""JSON Lines, or one JSON object, or an array of them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from corefweave.formats.records import Format, Options, Record, read_text

# An escaped backslash and a whole pair are matched only so that they are passed over.
_HALF_PAIR = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)


def without_half_pairs(json: str) -> str:
    """Half a surrogate pair, as a text cut inside an emoji has, becomes one U+FFFD."""
    return _HALF_PAIR.sub(lambda found: r"\ufffd" if found[1] else found[0], json)


def _records(path: Path, options: Options) -> Iterator[Record]:
    text = without_half_pairs(read_text(path, options))
    try:
        whole = from_json(text)
    except ValueError:
        # Not splitlines(): it also breaks at characters that JSON allows inside a string.
        for number, line in enumerate(text.split("\n"), start=1):
            try:
                if line.strip():
                    yield _object(f"line {number}", from_json(line))
            except ValueError as error:
                yield Record(f"line {number}", f"it is not valid JSON ({error})")
    else:
        for number, item in enumerate(whole if isinstance(whole, list) else [whole], start=1):
            yield _object(f"record {number}", item)


def _object(place: str, content: Any) -> Record:
    return Record(place, content if isinstance(content, dict) else "it is not a JSON object")


JSON_LINES = Format((".jsonl", ".ndjson"), _records, keeps_empty=True)
JSON = Format((".json",), _records, keeps_empty=True, names_a_lone_record=True)
