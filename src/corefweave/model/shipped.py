"""The models in the package."""

from pathlib import Path
from typing import get_args

from corefweave.config import Scope
from corefweave.errors import CorefweaveError

FOLDER = Path(__file__).parents[1] / "models"
NEWS = FOLDER / "news"  # English, and the default
PLAIN = FOLDER / "plain"  # English, from ECB+ alone; it has the discourse parser
BRIDGED = FOLDER / "bridged"  # the same, with the paper's bridges and trees
NAMED = PLAIN.name, BRIDGED.name
DEFAULTS = {"en": NEWS, "ru": FOLDER / "ru"}  # each has both scopes


def shipped_model(lang: str | None = None, scope: Scope | None = None) -> Path:
    if (lang := lang or "en") not in DEFAULTS or scope not in (None, *get_args(Scope)):
        choices = ", ".join(
            f"--lang {code} --scope {s}" for code in DEFAULTS for s in get_args(Scope)
        )
        raise CorefweaveError(
            f"There is no model for --lang {lang} --scope {scope or 'collection'}. The package has "
            f"{choices}; for any other, train one and give it with --model."
        )
    return DEFAULTS[lang]


def find_model(
    model: str | Path | None, lang: str | None = None, scope: Scope | None = None
) -> Path:
    """From a folder, `plain`, `bridged`, `default` or nothing."""
    if (name := model_name(model)) is None:
        return shipped_model(lang, scope)
    return FOLDER / name if name in NAMED else Path(model or name)


def model_name(model: str | Path | None) -> str | None:
    """What finds the same model from any folder. A user's of a packaged one's name comes first."""
    if model is None:
        return None
    if str(model) in ("default", *NAMED) and not Path(model, "model.json").exists():
        return str(model) if str(model) in NAMED else None
    return str(Path(model).absolute())
