"""The models in the package."""

from pathlib import Path

from corefweave.config import Scope
from corefweave.errors import CorefweaveError

FOLDER = Path(__file__).parents[1] / "models"
BRIDGED = FOLDER / "bridged"  # English, with the paper's bridges and trees
SCOPES: dict[str, Scope] = {"en": "collection", "ru": "document"}


def shipped_model(lang: str | None = None, scope: Scope | None = None) -> Path:
    lang, scope = lang or "en", scope or "collection"
    if SCOPES.get(lang) != scope:
        choices = " and ".join(f"--lang {code} --scope {SCOPES[code]}" for code in SCOPES)
        raise CorefweaveError(
            f"There is no model for --lang {lang} --scope {scope}. The package has {choices}; "
            "for any other, train one and give it with --model."
        )
    return FOLDER / lang


def find_model(
    model: str | Path | None, lang: str | None = None, scope: Scope | None = None
) -> Path:
    """From a folder, the name `bridged`, or nothing. A user's model of that name comes first."""
    if model is None:
        return shipped_model(lang, scope)
    named = str(model) == BRIDGED.name and not Path(model, "model.json").exists()
    return BRIDGED if named else Path(model)
