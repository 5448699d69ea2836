"""What a run is asked for, and all that it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from corefweave.config import Scope
from corefweave.results.changes import Change
from corefweave.results.corrections import Correction, without_repeats
from corefweave.results.known_names import KnownName, with_later
from corefweave.results.saved import Earlier, Ledger, Lineage, Options
from corefweave.results.store.store import Store
from corefweave.results.stories import Story, make_stories
from corefweave.storage.files import digest


class Request(NamedTuple):
    """What a run is asked for, besides its documents."""

    options: Options = Options()
    earlier: Earlier | None = None
    is_added: bool = False  # to the earlier result, whose documents are then among the run's
    corrections: Sequence[Correction] = ()  # besides the earlier result's
    names: Sequence[KnownName] = ()  # the same
    removed: Sequence[str] = ()  # the ids of earlier documents that are left out
    model_key: str | None = None  # if the model can add to a result without resolving all of it

    def all_corrections(self) -> list[Correction]:
        return without_repeats(
            [*(self.earlier.corrections if self.earlier else ()), *self.corrections]
        )

    def all_names(self) -> list[KnownName]:
        return with_later(self.earlier.names if self.earlier else (), self.names)

    def lineage(self) -> Lineage | None:
        return self.earlier.lineage({*self.removed}) if self.earlier and self.is_added else None

    def recipe(self, corrections: Sequence[Correction], names: Sequence[KnownName]) -> str | None:
        """A digest of all that the chains depend on, but for the documents."""
        options = self.options.threshold, self.options.read_all
        said = [(correction.key, correction.words) for correction in corrections]
        rows = [(row.wordings, row.type, row.id) for row in names]
        return self.model_key and digest([self.model_key, options, said, rows])


@dataclass(frozen=True)
class Result:
    store: Store
    scope: Scope
    options: Options
    corrections: Sequence[Correction]
    names: Sequence[KnownName]
    ledger: Ledger
    changes: list[Change] | None  # since the earlier result, if there was one
    successors: Mapping[str, str]
    added_to: Lineage | None

    @cached_property
    def stories(self) -> list[Story]:
        return make_stories(self.store)
