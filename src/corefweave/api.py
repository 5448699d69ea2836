"""Loading a trained model, and applying it to documents."""

import re
import time
from collections.abc import Sequence
from pathlib import Path

from corefweave.config import EFFORTS, Device, Effort, Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.objects import Given, given_documents
from corefweave.model.description import read_description
from corefweave.model.known_answer import check_known_answer
from corefweave.model.pipeline import Pipeline
from corefweave.model.shipped import find_model
from corefweave.results.corrections import Correction, Corrections, corrections_for
from corefweave.results.resolution import Resolution
from corefweave.results.saved import SavedResult
from corefweave.storage.cache import size_limit, trim
from corefweave.storage.files import cache_folder
from corefweave.storage.progress import log
from corefweave.text.lang import LANGUAGES

SECONDS_BETWEEN_TRIMS = 60  # each reads the size of every file in the cache


class Model:
    """The result of `load`, which is the only way to make one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._next_trim = pipeline, time.monotonic()

    def resolve(
        self,
        documents: Given,
        *,
        threshold: float | None = None,
        previous: str | Path | None = None,
        add: bool = False,
        corrections: Corrections = (),
    ) -> Resolution:
        """Link the documents' mentions, after finding those of any document that lists none.

        Give texts or Documents, a dict from id to text, or a DataFrame with a `text` column. A
        higher `threshold`, up to 1, gives fewer and surer links. `previous` is a folder that an
        earlier result was saved to: its chains keep their ids, its corrections still hold and,
        with `add`, its documents are resolved too. `corrections` is a file, or its lines as dicts.
        """
        folder, given, limit = (
            Path(previous) if previous else None,
            given_documents(documents),
            size_limit(),
        )
        if add:
            if not folder:
                raise CorefweaveError("add=True needs `previous`, the folder of the result.")
            given = SavedResult(folder).with_added(given)
        kept = corrections_for(folder, corrections)
        resolution = self._resolve(given, threshold, cache_folder(), folder, kept)
        if time.monotonic() >= self._next_trim:
            trim(cache_folder(), limit)
            self._next_trim = time.monotonic() + SECONDS_BETWEEN_TRIMS
        return resolution

    def _resolve(
        self,
        documents: list[Document],
        threshold: float | None,
        cache: Path | None = None,
        previous: Path | None = None,
        corrections: Sequence[Correction] = (),
    ) -> Resolution:
        if threshold is not None and not 0 < threshold < 1:
            raise CorefweaveError(f"The threshold must lie between 0 and 1, not at {threshold}.")
        _warn_of_other_languages(documents, self._pipeline.description.language)
        if self._pipeline.effort == "accurate" and self._pipeline.device == "cpu":
            _announce_duration(documents, self._pipeline)
        state = self._pipeline.resolve(documents, cache, threshold)
        ids = [document.id for document in documents]
        return Resolution(state, ids, self._pipeline.scope, previous, corrections)


def load(
    model: str | Path | None = None,
    *,
    effort: Effort = "fast",
    lang: str | None = None,
    scope: Scope | None = None,
    device: Device = "auto",
) -> Model:
    """A folder that the workflow wrote or, by default, the package's model for `lang` and `scope`.

    Those default to English, across the collection. The names "plain" and "bridged" give the
    package's models from ECB+ alone; at `accurate`, the second reads the paper's bridges and trees.
    """
    if effort not in EFFORTS:
        raise CorefweaveError(f"effort must be 'fast' or 'accurate', not {effort!r}.")
    folder = find_model(model, lang, scope)
    description = read_description(folder)
    if lang not in (None, description.language) or scope not in (None, *description.by_scope):
        options = f"--lang {description.language} --scope {' or '.join(description.by_scope)}"
        raise CorefweaveError(f"The model in {model} is for {options}.")
    pipeline = Pipeline(folder, description, effort, scope, device=device)
    if pipeline.effort != effort:
        log.info("This model has a single level of effort, which --effort does not change.")
    if description.notice:
        log.warning(description.notice)
    method = description.settings.get("subtopics", {}).get("method", "average_link")
    if method != "average_link":
        log.warning("This model was scored with %s subtopics, not average_link.", method)
    check_known_answer(pipeline)
    return Model(pipeline)


def _warn_of_other_languages(documents: list[Document], language: str) -> None:
    scripts = {code: re.compile(rules.letters) for code, rules in LANGUAGES.items()}
    for other, script in scripts.items() if language in scripts else ():
        names = [
            document.id
            for document in documents
            if len(script.findall(opening := document.text[:1000]))
            > 2 * len(scripts[language].findall(opening)) + 10
        ]
        if names:
            log.warning(
                f"{len(names)} of the documents, such as {names[0]!r}, do not look like --lang "
                f"{language}, so their chains will be poor. They may need --lang {other}."
            )


def _announce_duration(documents: list[Document], pipeline: Pipeline) -> None:
    """Given mentions, a resolver of pairs reads only their sentences, and takes less."""
    pace = min(component.words_per_second for component in pipeline.components.values())
    minutes = sum(len(document.text.split()) for document in documents) / pace / 60
    duration = f"{minutes / 60:.0f} hours" if minutes > 120 else f"{max(minutes, 2):.0f} minutes"
    log.info(
        f"At 'accurate', this may take up to {duration} on two cores. An interrupted run resumes, "
        "and 'fast' is many times quicker."
    )
