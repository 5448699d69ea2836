"""A run of `corefweave resolve` over its folder. All that can refuse it comes before the work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corefweave.api import load
from corefweave.config import Device, Scope
from corefweave.errors import CorefweaveError
from corefweave.formats.ids import Arrival
from corefweave.formats.inputs import dated_by
from corefweave.formats.result_files import EXTRAS, files_of
from corefweave.model.description import read_description
from corefweave.model.shipped import find_model
from corefweave.results.adding import add_to, in_place_of, without
from corefweave.results.corrections import read_corrections
from corefweave.results.known_names import read_names
from corefweave.results.resolution import Resolution
from corefweave.results.result import Request
from corefweave.results.saved import Options, SavedResult
from corefweave.results.writers import extras_for
from corefweave.storage.folders import holding
from corefweave.text.lang import language


@dataclass(frozen=True)
class FolderRun:
    folder: Path
    add: bool
    replace: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)  # of `Options`; None is not given
    extras: Mapping[str, bool] = field(default_factory=lambda: dict.fromkeys(EXTRAS, False))
    lang: str | None = None
    scope: Scope | None = None
    device: Device = "auto"
    corrections: Sequence[Path] = ()
    names: Path | None = None
    remove: Sequence[str] = ()  # ids of stored documents

    def __call__(self, arrivals: Sequence[Arrival]) -> tuple[Resolution, Sequence[str]]:
        """Gives the saved result, and the ids that the arrivals have in it."""
        corrections, names = read_corrections(self.corrections), read_names(self.names)
        found = SavedResult(self.folder)  # before the lock makes a mistyped folder
        if not (arrivals or found.exists()):
            advice = "" if self.remove else ", so name what to resolve"
            raise CorefweaveError(f"{self.folder} holds no result{advice}.")
        if self.remove and not (found.notes and found.notes.options):
            raise CorefweaveError(
                f"The result in {self.folder} does not say which model made it. First run "
                f"`corefweave resolve -o {self.folder}` with the options that you gave then."
            )
        if self.add:
            found.check_can_be_added_to()
        with holding(self.folder):
            saved = SavedResult(self.folder)
            options, lang, scope = self._settings(saved)
            description = read_description(find_model(options.model, lang, scope))
            arrivals = [
                a._replace(document=dated_by(a.document, options.date_column)) for a in arrivals
            ]
            given = [arrival.document for arrival in arrivals]
            extras = extras_for(given, self.extras)
            saved.check_room(
                files_of(scope or description.scope, extras, has_earlier=saved.exists())
            )

            earlier = saved.earlier(is_added_to=self.add)
            if self.add:
                intake = add_to(without(earlier.documents, self.remove, bool(arrivals)), arrivals)
            else:
                intake = in_place_of(earlier.documents, arrivals, language(description.language))
            if not self.replace:
                saved.check_none_dropped(intake.dropped)

            model = load(
                options.model, effort=options.effort, lang=lang, scope=scope, device=self.device
            )
            resolution = model._run(
                intake, Request(options, earlier, self.add, corrections, names, self.remove)
            )
            del earlier  # which is as large as the new result
            # The folder has been held since it was checked.
            resolution.save(self.folder, singletons=options.singletons, replace=True, **self.extras)
        return resolution, intake.arrived

    def _settings(self, saved: SavedResult) -> tuple[Options, str | None, Scope | None]:
        """A run that adds takes from the result whatever it was not given."""
        usual, lang, scope = Options(), self.lang, self.scope
        if self.add and (notes := saved.notes):
            usual = notes.options or usual
            if self.options.get("model") or lang not in (None, notes.language):
                usual = usual.model_copy(update={"model": None})
            else:
                lang, scope = notes.language or None, scope or notes.scope
                if usual.model and not find_model(usual.model).is_dir():
                    raise CorefweaveError(
                        f"The result in {self.folder} was made by the model in {usual.model}, "
                        "which is no longer there. Name its folder, or 'default', with --model in "
                        "`corefweave resolve`."
                    )
        return usual.with_given(**self.options), lang, scope
