"""What a model made of two short texts when it was exported, to check it against when it loads.

An upgrade of a library, or of an encoder on the hub, can change results without any error.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from corefweave.config import Effort
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.model.saved import SavedModel
from corefweave.storage.files import read_json, write_json

FILE = "known-answer.json"
THRESHOLD = 0.05  # low, so that rounding moves scores a little and does not flip links
LEAST_AGREEMENT = 0.75

# Stored answers refer to these, so they must never change.
_ENGLISH = (
    "A ferry sank near Port Aldwick on Friday. Rescuers saved its captain, Mara Lind. "
    "She said that the ferry hit a rock.",
    "Captain Mara Lind was saved on Friday after her ferry hit a rock near Port Aldwick. "
    "The ferry sank within an hour, rescuers said.",
)
_RUSSIAN = (
    "Паром затонул в пятницу у острова. Спасатели нашли капитана парома Марию Линд. "
    "Она сказала, что паром ударился о скалу, и поблагодарила их.",
    "Мэр города открыл новую школу. Он сказал, что школа примет детей осенью, "
    "и поздравил их родителей.",
)


def write_known_answer(folder: Path) -> None:
    model = SavedModel(folder)
    write_json(folder / FILE, {effort: _answer(model, effort) for effort in model.efforts})


def check_known_answer(model: SavedModel, effort: Effort) -> None:
    known, found = read_json(model.folder / FILE)[effort], _answer(model, effort)
    shared = sum(min(score, found.get(mention, 0)) for mention, score in known.items())
    if 2 * shared + 1 < LEAST_AGREEMENT * (sum(known.values()) + sum(found.values()) + 1):
        raise CorefweaveError(
            f"The model in {model.folder} no longer gives its known answer, so its chains cannot "
            "be trusted. Its weights, its encoder, torch or transformers have changed since it "
            "was trained. Install corefweave in a new environment, or train the model again."
        )


def _answer(model: SavedModel, effort: Effort) -> dict[str, float]:
    """The best score of each mention that is linked."""
    texts = _RUSSIAN if model.language == "ru" else _ENGLISH
    documents = [Document(id=str(number), text=text) for number, text in enumerate(texts)]
    with TemporaryDirectory() as cache:
        collection, links, _ = model.link(documents, effort, THRESHOLD, Path(cache))
    answer = {}
    for link in links.sort_values("score").itertuples():
        for mention in (collection.mentions[link.first], collection.mentions[link.second]):
            name = (
                f"{collection.documents[mention.document].id} {mention.span[0]}-{mention.span[1]}"
            )
            answer[name] = round(float(link.score), 2)
    return dict(sorted(answer.items()))
