"""A user's table of names, as it is given and kept: a watch-list, aliases and a register in one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from corefweave.errors import CorefweaveError
from corefweave.formats.delimited import DELIMITED
from corefweave.formats.records import Options, column_key, read_lines
from corefweave.formats.registry import FORMATS
from corefweave.formats.result_files import NAMES_FILE
from corefweave.results.tables import as_text, without_guard, write_csv
from corefweave.storage.progress import log
from corefweave.text.names import Words, fold
from corefweave.text.words import find_words, normalise

COLUMNS = "name", "aliases", "type", "id"
TYPES = {
    spelling: kind
    for kind, spellings in {
        "person": "per people",
        "organization": "org organisation company party",
        "place": "loc gpe location country city",
        "time": "",
        "thing": "other misc product event",
    }.items()
    for spelling in (kind, *spellings.split())
}
UNSPOKEN = frozenset(".-")  # so that "Lee Jr." is "Lee Jr", and "Do-yun" is "Do yun"

Names: TypeAlias = str | Path | pd.DataFrame | Iterable[Mapping[str, Any] | str]


class KnownName(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    type: str | None
    id: str | None
    other_cells: Mapping[str, str]
    kept_in: Path | None = None  # the result's file that it was read from

    @property
    def wordings(self) -> tuple[str, ...]:
        return self.name, *self.aliases


def spoken_words(wording: str) -> list[str]:
    words = (normalise(wording[start:end]) for start, end in find_words(wording))
    return [word for word in words if word not in UNSPOKEN]


def wording_key(wording: str) -> Words:
    """The same for two wordings that no text can tell apart."""
    words = tuple(map(fold, spoken_words(wording)))
    return words[1:] if words[:1] == ("the",) and words[1:] else words


def read_names(given: Names | None) -> list[KnownName]:
    """From a table's file, a DataFrame, or its rows as dicts or as bare names."""
    rows: list[KnownName] = []
    owners: dict[Words, tuple[str, KnownName]] = {}
    for origin, cells in _entries(given) if given is not None else ():
        row = _row(origin, cells)
        if owners.get(wording_key(row.name), ("", None))[1] == row:
            continue
        for wording in row.wordings:
            place, owner = owners.setdefault(wording_key(wording), (origin, row))
            if owner is not row:
                raise CorefweaveError(
                    f"{place} and {origin} both have {wording!r}, which can be in only one chain. "
                    "Take it out of one of them, or out of both to leave it to the model."
                )
        rows.append(row)
    return rows


def _entries(given: Names) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if isinstance(given, str | Path):
        yield from _records(Path(given))
        return
    rows = given.convert_dtypes().to_dict("records") if isinstance(given, pd.DataFrame) else given
    for number, row in enumerate([rows] if isinstance(rows, Mapping) else rows, start=1):
        if not isinstance(row, str | Mapping):
            raise CorefweaveError(f"Name {number} must be a text or a dict, not {row!r:.60}.")
        yield f"Name {number}", {"name": row} if isinstance(row, str) else row


def _records(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if not path.is_file():
        raise CorefweaveError(f"There is no table of names {path}.")
    form = FORMATS.get(path.suffix.lower(), DELIMITED)
    if (form := form if form.has_columns else DELIMITED) is DELIMITED:
        read_lines(path)  # which asks for UTF-8, whatever --encoding says of the documents
    try:
        records = list(form.records(path, Options("name", "utf-8")))
    except CorefweaveError as error:
        reason = str(error).partition(". Name ")[0]  # the rest is advice on documents
        raise CorefweaveError(f"Cannot read the names in {path}: {reason}.") from error
    for place, content in records:
        if isinstance(content, str):
            raise CorefweaveError(f"{path}, {place}: {content}.")
        yield f"{path}, {place}", content


def _row(origin: str, given: Mapping[str, Any]) -> KnownName:
    cells = {
        column_key(key) if column_key(key) in COLUMNS else key: _as_cell(value)
        for key, value in zip(map(str, given), given.values(), strict=True)
    }
    name, aliases, kind, identifier = (cells.pop(column, "") for column in COLUMNS)
    if not spoken_words(name):
        raise CorefweaveError(f"{origin} has no name. The columns are {', '.join(COLUMNS)}.")
    if kind and kind.lower() not in TYPES:
        types = ", ".join(dict.fromkeys(TYPES.values()))
        raise CorefweaveError(f"{origin}: the type must be one of {types}, not {kind!r}.")
    listed = tuple(alias.strip() for alias in aliases.split("|") if spoken_words(alias))
    return KnownName(name, listed, TYPES.get(kind.lower()), identifier or None, cells)


def _as_cell(value: Any) -> str:
    if pd.api.types.is_list_like(value) and not isinstance(value, Mapping):
        return "|".join(map(str, value))
    return "" if pd.isna(value) else " ".join(without_guard(as_text(value)).split())


def kept_names(folder: Path) -> list[KnownName]:
    path = folder / NAMES_FILE
    rows = read_names(path) if path.is_file() else []
    return [row._replace(kept_in=path.resolve()) for row in rows]


def with_later(earlier: Sequence[KnownName], later: Sequence[KnownName]) -> list[KnownName]:
    """A later row takes over each of its wordings, and replaces a row whose name is among them."""
    taken = {wording_key(wording) for row in later for wording in row.wordings}
    kept = [
        row._replace(aliases=tuple(a for a in row.aliases if wording_key(a) not in taken))
        for row in earlier
        if wording_key(row.name) not in taken
    ]
    return [*kept, *later]


def keep_names(folder: Path, names: Sequence[KnownName]) -> None:
    """Add them to the folder's file, which the user may have edited meanwhile."""
    path = folder / NAMES_FILE
    new = [row for row in names if row.kept_in != path.resolve()]
    stored = kept_names(folder)
    rows = with_later(stored, new)
    followed = {row[:4] for row in names}
    if unseen := [row for row in rows if row[:4] not in followed]:
        log.warning(
            f"Rows of {path} that this result has not followed: {len(unseen)}. They are kept, "
            f"and `corefweave resolve -o {folder}` applies them."
        )
    if [row[:5] for row in rows] != [row[:5] for row in stored]:
        others = list(dict.fromkeys(key for row in rows for key in row.other_cells))
        cells = (
            (r.name, " | ".join(r.aliases), r.type, r.id, *map(r.other_cells.get, others))
            for r in rows
        )
        write_csv(path, ([*COLUMNS, *others], cells))
