"""The models in the package."""

from pathlib import Path

from corefweave.config import Scope
from corefweave.errors import CorefweaveError

FOLDER = Path(__file__).parent / "models"
SCOPES: dict[str, Scope] = {"en": "collection", "ru": "document"}


def shipped_model(lang: str | None = None, scope: Scope | None = None) -> Path:
    lang, scope = lang or "en", scope or "collection"
    if SCOPES.get(lang) != scope:
        choices = " and ".join(f"--lang {own} --scope {SCOPES[own]}" for own in SCOPES)
        raise CorefweaveError(
            f"There is no model for --lang {lang} --scope {scope}. The package has {choices}; "
            "for any other, train one and give it with --model."
        )
    return FOLDER / lang
