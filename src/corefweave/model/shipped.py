"""The models in the package."""

from pathlib import Path

from corefweave.config import Scope
from corefweave.errors import CorefweaveError

FOLDER = Path(__file__).parents[1] / "models"
NEWS = FOLDER / "news"  # English, and the default
PLAIN = FOLDER / "plain"  # English, from ECB+ alone; it has the discourse parser
BRIDGED = FOLDER / "bridged"  # the same, with the paper's bridges and trees
DEFAULTS = {("en", "collection"): NEWS, ("en", "document"): NEWS, ("ru", "document"): FOLDER / "ru"}
SCOPES: dict[str, Scope] = {"en": "collection", "ru": "document"}  # where none is asked for


def shipped_model(lang: str | None = None, scope: Scope | None = None) -> Path:
    lang, scope = lang or "en", scope or "collection"
    if (lang, scope) not in DEFAULTS:
        choices = ", ".join("--lang {} --scope {}".format(*choice) for choice in DEFAULTS)
        raise CorefweaveError(
            f"There is no model for --lang {lang} --scope {scope}. The package has {choices}; "
            "for any other, train one and give it with --model."
        )
    return DEFAULTS[lang, scope]


def find_model(
    model: str | Path | None, lang: str | None = None, scope: Scope | None = None
) -> Path:
    """From a folder, `plain`, `bridged`, or nothing. A user's model of such a name comes first."""
    if model is None:
        return shipped_model(lang, scope)
    named = str(model) in (PLAIN.name, BRIDGED.name) and not Path(model, "model.json").exists()
    return FOLDER / model if named else Path(model)
