"""Loading a trained model, and applying it to documents."""

import time
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from corefweave.components.state import State
from corefweave.config import EFFORTS, Device, Effort, Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.ids import with_unique_ids
from corefweave.formats.objects import Given, given_documents
from corefweave.model.description import read_description
from corefweave.model.known_answer import check_known_answer
from corefweave.model.pipeline import Pipeline
from corefweave.model.shipped import find_model, model_name
from corefweave.results.adding import Intake, add_to, without
from corefweave.results.concluding import conclude
from corefweave.results.corrections import Corrections, read_corrections
from corefweave.results.growing.growth import grown, growth_key
from corefweave.results.known_names import Names, read_names
from corefweave.results.resolution import Resolution
from corefweave.results.result import Request, Result
from corefweave.results.saved import Earlier, Options, SavedResult
from corefweave.storage.cache import size_limit, trim, writable_cache
from corefweave.storage.progress import log
from corefweave.text.screening import report_unread

SECONDS_BETWEEN_TRIMS = 60  # each reads the size of every file in the cache


class Model:
    """The result of `load`, which is the only way to make one."""

    def __init__(self, pipeline: Pipeline, name: str | None) -> None:
        self._pipeline, self._next_trim = pipeline, time.monotonic()
        self._options = Options(model=name, effort=pipeline.effort)

    def resolve(
        self,
        documents: Given,
        *,
        threshold: float | None = None,
        previous: str | Path | Resolution | None = None,
        add: bool = False,
        corrections: Corrections = (),
        read_all: bool | None = None,
        names: Names | None = None,
        remove: str | Iterable[str] = (),
    ) -> Resolution:
        """Link the documents' mentions, after finding those of any document that lists none.

        Give texts or Documents, a dict from id to text, or a DataFrame with a `text` column. A
        higher `threshold`, up to 1, gives fewer and surer links. `previous` is an earlier result,
        or its folder: its chains keep their ids, its corrections still hold and, with `add`, its
        documents are resolved too, under its `threshold` and `read_all` unless you give others.
        `corrections` is a file, or its lines as dicts. Boilerplate and documents in other
        languages are read only with `read_all`. `names` is a table with the columns `name`,
        `aliases`, `type` and `id`: a file, a DataFrame or dicts. Each of its rows is one chain.
        With `add`, `remove` gives the ids of earlier documents that are to be left out.
        """
        arrivals, earlier = given_documents(documents), _earlier(previous, add)
        unwanted = [remove] if isinstance(remove, str) else list(map(str, remove))
        if unwanted and not add:
            raise CorefweaveError("`remove` needs `previous` and add=True.")
        if add and earlier:
            intake = add_to(without(earlier.documents, unwanted, bool(arrivals)), arrivals)
            usual = earlier.options or self._options
            if (usual.model, usual.effort) != (self._options.model, self._options.effort):
                log.warning(
                    f"The earlier result was made by the model {usual.model or 'default'!r} at "
                    f"{usual.effort!r}. All its documents are now resolved by another."
                )
        else:
            given = with_unique_ids(arrivals)
            intake, usual = Intake(given, [document.id for document in given]), Options()
        options = usual.with_given(threshold=threshold, read_all=read_all)
        request = Request(options, earlier, add, read_corrections(corrections), read_names(names))
        return self._run(intake, request._replace(removed=unwanted))

    def _resolve_alone(self, text: str, threshold: float | None) -> Resolution:
        """Without the cache, which a file for each of a spaCy pipeline's texts would clog."""
        intake = Intake([given_documents([text])[0].document], ["0"])
        return self._resolve(intake, Request(Options(threshold=threshold)))

    def _run(self, intake: Intake, request: Request) -> Resolution:
        cache, limit = writable_cache(), size_limit()
        resolution = self._resolve(intake, request, cache)
        if time.monotonic() >= self._next_trim:
            trim(cache, limit)
            self._next_trim = time.monotonic() + SECONDS_BETWEEN_TRIMS
        return resolution

    def _resolve(self, intake: Intake, request: Request, cache: Path | None = None) -> Resolution:
        threshold = request.options.threshold
        if threshold is not None and not 0 < threshold < 1:
            raise CorefweaveError(f"The threshold must lie between 0 and 1, not at {threshold}.")
        request = request._replace(
            options=request.options.model_copy(update=self._options.model_dump(exclude_unset=True)),
            model_key=growth_key(self._pipeline, len(intake.documents)),
        )
        result = cache and grown(self._pipeline, intake, request, cache)
        return Resolution(result or self._resolve_all(intake, request, cache))

    def _resolve_all(self, intake: Intake, request: Request, cache: Path | None) -> Result:
        pipeline, documents = self._pipeline, intake.documents
        if request.is_added and request.model_key:
            log.info("All %d documents are resolved together this time.", len(documents))
        if request.earlier:
            request.earlier.drop_store()
        state = State.start(documents, pipeline.language)
        if not request.options.read_all:
            state = state.screened()
            report_unread(state.collection, set(intake.arrived))
        if pipeline.effort == "accurate" and pipeline.device == "cpu":
            _announce_duration(documents, pipeline)
        state = pipeline.resolve(state, cache, request.options.threshold)
        return conclude(state, [document.id for document in documents], pipeline.scope, request)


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
    return Model(pipeline, model_name(model))


def _earlier(previous: str | Path | Resolution | None, add: bool) -> Earlier | None:
    if isinstance(previous, Resolution):
        return previous._as_earlier()
    if not previous:
        if add:
            raise CorefweaveError("add=True needs `previous`, the result or its folder.")
        return None
    if not isinstance(previous, str | PathLike):
        kind = type(previous).__name__
        raise CorefweaveError(f"`previous` must be a Resolution or a folder, not a {kind}.")
    saved = SavedResult(Path(previous))
    if not (add or saved.exists()):
        log.warning("%s holds no earlier result, so every chain gets a new id.", previous)
    return saved.earlier(is_added_to=add)


def _announce_duration(documents: list[Document], pipeline: Pipeline) -> None:
    """Given mentions, a resolver of pairs reads only their sentences, and takes less."""
    pace = min(component.words_per_second for component in pipeline.components.values())
    minutes = sum(len(document.text.split()) for document in documents) / pace / 60
    duration = f"{minutes / 60:.0f} hours" if minutes > 120 else f"{max(minutes, 2):.0f} minutes"
    log.info(
        f"At 'accurate', this may take up to {duration} on two cores. An interrupted run resumes, "
        "and 'fast' is several times quicker."
    )
