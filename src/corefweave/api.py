"""Loading a trained model, and applying it to documents."""

import re
from collections.abc import Iterable
from pathlib import Path

from corefweave.config import EFFORTS, Effort, Scope
from corefweave.documents import Document, as_documents
from corefweave.errors import CorefweaveError
from corefweave.model.description import read_description
from corefweave.model.known_answer import check_known_answer
from corefweave.model.pipeline import Pipeline
from corefweave.model.shipped import find_model
from corefweave.results.resolution import Resolution
from corefweave.storage.files import cache_folder
from corefweave.storage.progress import log
from corefweave.text.lang import LANGUAGES

# Roughly, at `accurate` on two cores without bfloat16.
WORDS_PER_SECOND_IN_ONE_PASS, WORDS_PER_SECOND_BY_PAIRS = 300, 25


class Model:
    """The result of `load`, which is the only way to make one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def resolve(
        self,
        documents: Iterable[str | Document],
        *,
        threshold: float | None = None,
        previous: str | Path | None = None,
    ) -> Resolution:
        """Link the documents' mentions, after finding those of any document that lists none.

        A higher `threshold`, up to 1, gives fewer and surer links. Chains keep the ids that they
        have in `previous`, a folder that an earlier result was saved to.
        """
        return self._resolve(as_documents(documents), threshold, previous, cache_folder())

    def _resolve(
        self,
        documents: list[Document],
        threshold: float | None,
        previous: str | Path | None,
        cache: Path,
    ) -> Resolution:
        if threshold is not None and not 0 < threshold < 1:
            raise CorefweaveError(f"The threshold must lie between 0 and 1, not at {threshold}.")
        _warn_of_other_languages(documents, self._pipeline.description.language)
        if self._pipeline.effort == "accurate":
            _announce_duration(documents, self._pipeline)
        state = self._pipeline.resolve(documents, cache, threshold)
        ids, earlier = [d.id for d in documents], None if previous is None else Path(previous)
        return Resolution(state, ids, self._pipeline.scope, earlier)


def load(
    model: str | Path | None = None,
    *,
    effort: Effort = "fast",
    lang: str | None = None,
    scope: Scope | None = None,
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
    pipeline = Pipeline(folder, description, effort, scope)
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
    """A resolver of pairs reads only sentences with mentions, so it goes by those if given."""
    words = [len(document.text.split()) for document in documents]
    if any(name.startswith("head_ranker") for name in pipeline.components):
        minutes = sum(words) / WORDS_PER_SECOND_IN_ONE_PASS / 60
    else:
        read = (
            count if d.mentions is None else min(count, 5 * len(d.mentions))
            for d, count in zip(documents, words, strict=True)
        )
        minutes = sum(read) / WORDS_PER_SECOND_BY_PAIRS / 60
    duration = f"{minutes / 60:.0f} hours" if minutes > 120 else f"{max(minutes, 2):.0f} minutes"
    log.info(
        f"At 'accurate', this may take about {duration} on two cores. An interrupted run resumes, "
        "and 'fast' is many times quicker."
    )
