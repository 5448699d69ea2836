"""A user's corrections, as they are given and kept."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from corefweave.documents import Kind
from corefweave.errors import CorefweaveError, describe
from corefweave.formats.records import read_lines
from corefweave.formats.result_files import CORRECTIONS_FILE
from corefweave.storage.progress import log

Place = tuple[str, NonNegativeInt, NonNegativeInt]  # a document's id, start, end
Places = Annotated[list[Place], Field(min_length=2)]
Corrections = str | Path | Iterable[Mapping[str, Any] | Path]


class Correction(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    same: Places | None = None
    apart: Places | None = None
    detach: Place | None = None
    whole_document: Literal[True] | None = None  # then all its mentions in that chain leave
    label: Annotated[str, Field(pattern=r"\S")] | None = None
    type: Literal["person", "organization", "place", "time", "thing"] | None = None
    mention: Place | None = None  # of the chain that gets the label or the type
    kind: Kind | None = None  # where an event and an entity have the same span
    words: list[str] | None = None  # at each place; noted when it is first applied
    note: str | None = None
    origin: str = Field("", exclude=True)
    kept_in: Path | None = Field(None, exclude=True)  # the result's file that it was read from

    @model_validator(mode="after")
    def _check(self) -> Self:
        asked = self.same, self.apart, self.detach, self.label, self.type
        if sum(value is not None for value in asked) != 1:
            raise ValueError("give one of 'same', 'apart', 'detach', 'label' and 'type'")
        if (self.label is None and self.type is None) != (self.mention is None):
            raise ValueError(
                "'label' goes with 'mention', a place in the chain, and so does 'type'"
            )
        if self.whole_document and not self.detach:
            raise ValueError("'whole_document' goes with 'detach'")
        if self.words is not None and len(self.words) != len(self.places):
            raise ValueError("'words' needs one entry for each place")
        return self

    @property
    def places(self) -> list[Place]:
        return self.same or self.apart or [place for place in (self.mention, self.detach) if place]

    @property
    def key(self) -> str:
        """The same for two that ask the same."""
        return self.model_dump_json(exclude={"words", "note"})


def read_corrections(given: Corrections) -> list[Correction]:
    """From files of JSON Lines, or from the same as dicts."""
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
        for number, entry in entries:
            if isinstance(entry, Path):
                yield from _entries(entry)
            else:
                yield f"Correction {number}", entry


def kept_corrections(folder: Path) -> list[Correction]:
    path = folder / CORRECTIONS_FILE
    corrections = read_corrections(path) if path.is_file() else []
    return [c.model_copy(update={"kept_in": path.resolve()}) for c in corrections]


def without_repeats(corrections: Iterable[Correction]) -> list[Correction]:
    """One that is given again counts as the latest, and keeps the words that were noted. What came
    after a detachment rests on it, so that keeps its place, and is only repeated to undo a join."""
    kept: dict[tuple[str, int], Correction] = {}
    joins: Counter[Place] = Counter()
    for correction in corrections:
        joins.update(correction.same or ())
        key = correction.key, joins[correction.detach] if correction.detach else 0
        earlier = (kept.get if correction.detach else kept.pop)(key, correction)
        kept[key] = correction.model_copy(update={"words": correction.words or earlier.words})
    return list(kept.values())


def keep_corrections(folder: Path, corrections: Sequence[Correction], scratch: Path) -> None:
    """Write them to the folder's file, where the user may have added or deleted lines meanwhile.

    It is replaced by itself, so that a save that is finished later undoes nothing written since.
    """
    path = folder / CORRECTIONS_FILE
    lines = {_key(line): line for line in read_lines(path) if line.strip()} if path.exists() else {}
    kept = [c for c in corrections if c.key in lines or c.kept_in != path.resolve()]
    keys = {correction.key for correction in kept}
    if unseen := [line for key, line in lines.items() if key not in keys]:
        log.warning(
            f"Lines of {path} that this result has not followed: {len(unseen)}. They are kept, "
            f"and `corefweave resolve -o {folder}` applies them."
        )
    if kept:
        written = (correction.model_dump_json(exclude_none=True) for correction in kept)
        content = "".join(f"{line}\n" for line in (*written, *unseen))
        (scratch / CORRECTIONS_FILE).write_bytes(content.encode())
        (scratch / CORRECTIONS_FILE).replace(path)


def _key(line: str) -> str:
    try:
        return Correction.model_validate_json(line).key
    except ValidationError:  # the next run names it
        return line
