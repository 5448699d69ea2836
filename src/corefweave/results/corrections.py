"""A user's corrections, as they are given and kept."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from corefweave.documents import Kind
from corefweave.errors import CorefweaveError, describe
from corefweave.formats.records import read_lines
from corefweave.results.files import CORRECTIONS_FILE

Place = tuple[str, NonNegativeInt, NonNegativeInt]  # a document's id, start, end
Places = Annotated[list[Place], Field(min_length=2)]
Corrections = str | Path | Iterable[Mapping[str, Any]]


class Correction(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    same: Places | None = None
    apart: Places | None = None
    label: Annotated[str, Field(pattern=r"\S")] | None = None
    mention: Place | None = None  # of the chain that gets the label
    kind: Kind | None = None  # where an event and an entity have the same span
    words: list[str] | None = None  # at each place; noted when it is first applied
    note: str | None = None
    origin: str = Field("", exclude=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(value is not None for value in (self.same, self.apart, self.label)) != 1:
            raise ValueError("give one of 'same', 'apart' and 'label'")
        if (self.label is None) != (self.mention is None):
            raise ValueError("'label' goes with 'mention', a place in the chain")
        if self.words is not None and len(self.words) != len(self.places):
            raise ValueError("'words' needs one entry for each place")
        return self

    @property
    def places(self) -> list[Place]:
        return [self.mention] if self.mention else self.same or self.apart or []


def read_corrections(given: Corrections) -> list[Correction]:
    """From JSON Lines, or from the same as dicts."""
    corrections = []
    for origin, content in _entries(given):
        try:
            is_line = isinstance(content, str)
            read = Correction.model_validate_json if is_line else Correction.model_validate
            corrections.append(read(content).model_copy(update={"origin": origin}))
        except ValidationError as error:
            raise CorefweaveError(
                f"{origin}: {describe(error)}. A correction looks like "
                '{"same": [["a1", 0, 7], ["a2", 31, 34]]}.'
            ) from error
    return corrections


def _entries(given: Corrections) -> Iterator[tuple[str, Any]]:
    if isinstance(given, str | Path):
        if not Path(given).is_file():
            raise CorefweaveError(f"There is no file of corrections {given}.")
        lines = enumerate(read_lines(Path(given)), start=1)
        yield from ((f"{given}, line {number}", line) for number, line in lines if line.strip())
    else:
        entries = enumerate([given] if isinstance(given, Mapping) else given, start=1)
        yield from ((f"Correction {number}", entry) for number, entry in entries)


def corrections_for(folder: Path | None, given: Corrections) -> list[Correction]:
    """Those kept with the result in the folder, then these. One that is given again counts as the
    latest, and keeps the words that were noted."""
    earlier_file = folder and folder / CORRECTIONS_FILE
    corrections = read_corrections(earlier_file) if earlier_file and earlier_file.is_file() else []
    corrections += read_corrections(given)
    kept: dict[str, Correction] = {}
    for correction in corrections:
        key = correction.model_dump_json(include={"same", "apart", "label", "mention", "kind"})
        earlier = kept.pop(key, correction)
        kept[key] = correction.model_copy(update={"words": correction.words or earlier.words})
    return list(kept.values())


def write_corrections(path: Path, corrections: Sequence[Correction]) -> None:
    lines = (correction.model_dump_json(exclude_none=True) + "\n" for correction in corrections)
    path.write_bytes("".join(lines).encode())
