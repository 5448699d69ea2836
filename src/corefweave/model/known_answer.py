"""What a model made of two short texts when it was exported, to check it against when it loads.

An upgrade of a library, or a change to the code, can change results without any error.
"""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from corefweave.components.state import State
from corefweave.documents import as_documents
from corefweave.errors import CorefweaveError
from corefweave.model.description import read_description
from corefweave.model.pipeline import Pipeline, component_names, efforts_of
from corefweave.storage.files import read_json, write_json
from corefweave.storage.progress import log

FILE = "known-answer.json"
THRESHOLD = 0.05  # low, so that rounding moves scores a little and does not flip links
TOLERANCE = 0.04  # of a score; between bfloat16 and float32, the packaged models' move by 0.01
FLIPS = 2  # scores that may move further, since a mention at the edge of detection takes its link
LEAST_AGREEMENT = 0.75  # all that was promised of an answer that is stored by effort alone
LEAST_IN_INT8 = 0.85  # whose rounding differs from one kind of CPU to another, and from a GPU

Answer = Mapping[str, float]  # the best score of each mention that is linked


def write_known_answer(folder: Path) -> None:
    description = read_description(folder)
    answers = {
        f"{scope} {effort}": _answers(Pipeline(folder, description, effort, scope))
        for scope in description.by_scope
        for effort in efforts_of(component_names(description, scope))
    }
    write_json(folder / FILE, answers)


def check_known_answer(model: Pipeline) -> None:
    stored, found = read_json(model.folder / FILE), _answers(model)
    if not (known := stored.get(f"{model.scope} {model.effort}")):
        known = stored.get(model.effort, {})
        holds = _agreement(known, found["together"]) >= LEAST_AGREEMENT
        if holds and not _holds(known, found["together"]):
            log.warning("The model in %s gives its known answer only roughly.", model.folder)
    elif model.effort in (*model.description.int8, *model.description.int8_on_first_use):
        holds = all(_agreement(known.get(c, {}), a) >= LEAST_IN_INT8 for c, a in found.items())
    else:
        holds = all(_holds(known.get(case, {}), answer) for case, answer in found.items())
    if not holds:
        raise CorefweaveError(
            f"The model in {model.folder} no longer gives its known answer, so its chains cannot "
            "be trusted. Its weights, its encoder or a library have changed since it was "
            "trained. Install corefweave in a new environment, or train the model again."
        )


def _holds(known: Answer, found: Answer) -> bool:
    """A mention without a link may have one just below the threshold."""
    moves = (abs(known.get(m, THRESHOLD) - found.get(m, THRESHOLD)) for m in {*known, *found})
    return sum(move > TOLERANCE for move in moves) <= FLIPS


def _agreement(known: Answer, found: Answer) -> float:
    shared = sum(min(score, found.get(mention, 0)) for mention, score in known.items())
    return (2 * shared + 1) / (sum(known.values()) + sum(found.values()) + 1)


def _answers(model: Pipeline) -> dict[str, Answer]:
    start = State.start(as_documents(model.language.sample_texts), model.language)
    cases = {"together": start}
    if any(component.joins_groups for component in model.components.values()):
        # One story in two groups, which only a component of the whole collection can join.
        cases["apart"] = start.add(documents={"subtopic": [0, 0], "group": [0, 1]})
    # The cases share token vectors, which only a folder can hold.
    with TemporaryDirectory() as scratch:
        cache = Path(scratch) if model.encoders else None
        return {case: _answer(model.resolve(s, cache, THRESHOLD)) for case, s in cases.items()}


def _answer(state: State) -> Answer:
    names = [f"{name} {start}-{end}" for name, start, end, _ in state.collection.mention_keys()]
    answer = {
        names[mention]: round(float(link.score), 2)
        for link in state.links.sort_values("score").itertuples()
        for mention in (link.first, link.second)
    }
    return dict(sorted(answer.items()))
