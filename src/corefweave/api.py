"""Loading a trained model, and applying it to documents."""

import re
from collections.abc import Iterable
from pathlib import Path

from corefweave.config import EFFORTS, Effort, Scope
from corefweave.documents import Document, as_documents
from corefweave.errors import CorefweaveError
from corefweave.model.known_answer import check_known_answer
from corefweave.model.saved import SavedModel
from corefweave.model.shipped import find_model
from corefweave.results.resolution import Resolution
from corefweave.storage.files import cache_folder
from corefweave.storage.progress import log

# From `benchmarks/scale.py --effort accurate`, on two cores without bfloat16.
ACCURATE_WORDS_PER_SECOND = 25
SCRIPTS = {"en": re.compile("[A-Za-z]"), "ru": re.compile("[А-Яа-яЁё]")}


class Model:
    """The result of `load`, which is the only way to make one."""

    def __init__(self, saved: SavedModel, effort: Effort) -> None:
        self._saved, self._effort = saved, effort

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
        _warn_of_other_languages(documents, self._saved.language)
        if self._effort == "accurate":
            _announce_duration(documents)
        return Resolution(
            self._saved.link(documents, self._effort, threshold, cache),
            [document.id for document in documents],
            self._saved.description.scope,
            None if previous is None else Path(previous),
        )


def load(
    model: str | Path | None = None,
    *,
    effort: Effort = "fast",
    lang: str | None = None,
    scope: Scope | None = None,
) -> Model:
    """A folder that the workflow wrote or, by default, the package's model for `lang` and `scope`.

    Those default to English, across the collection. The name "bridged" gives the package's other
    English model, which at `accurate` also reads the paper's bridges and discourse trees.
    """
    if effort not in EFFORTS:
        raise CorefweaveError(f"effort must be 'fast' or 'accurate', not {effort!r}.")
    saved = SavedModel(find_model(model, lang, scope))
    if lang not in (None, saved.language) or scope not in (None, saved.description.scope):
        options = f"--lang {saved.language} --scope {saved.description.scope}"
        raise CorefweaveError(f"The model in {model} is for {options}.")
    if effort not in saved.efforts:
        log.info("This model has a single level of effort, which --effort does not change.")
        (effort,) = saved.efforts
    if notice := getattr(saved.description, "notice", None):
        log.warning(notice)
    subtopics = getattr(saved.description.settings, "subtopics", None)
    if subtopics and subtopics.method != "average_link":
        log.warning("This model was scored with %s subtopics, not average_link.", subtopics.method)
    check_known_answer(saved, effort)
    return Model(saved, effort)


def _warn_of_other_languages(documents: list[Document], language: str) -> None:
    for other, script in SCRIPTS.items() if language in SCRIPTS else ():
        names = [
            document.id
            for document in documents
            if len(script.findall(opening := document.text[:1000]))
            > 2 * len(SCRIPTS[language].findall(opening)) + 10
        ]
        if names:
            log.warning(
                "%d of the documents, such as %r, do not look like --lang %s, so their chains will "
                "be poor. They may need --lang %s.",
                len(names),
                names[0],
                language,
                other,
            )


def _announce_duration(documents: list[Document]) -> None:
    """Only sentences with mentions are read, so the estimate goes by those where they are given."""
    words = sum(
        len(d.text.split()) if d.mentions is None else min(len(d.text.split()), 5 * len(d.mentions))
        for d in documents
    )
    minutes = words / ACCURATE_WORDS_PER_SECOND / 60
    duration = f"{minutes / 60:.0f} hours" if minutes > 120 else f"{max(minutes, 2):.0f} minutes"
    log.info(
        "At 'accurate', this may take about %s on two cores. An interrupted run resumes, and "
        "'fast' is many times quicker.",
        duration,
    )
