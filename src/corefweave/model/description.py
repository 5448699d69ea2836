"""A model's model.json: its components, and the settings that they read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from corefweave.config import Effort, Scope
from corefweave.encoders.hub import fingerprint
from corefweave.errors import CorefweaveError, describe
from corefweave.storage.files import FORMAT_VERSION, check_version, read_json, write_json

FILE = "model.json"
# What a description that lists no components has always meant.
IMPLIED: dict[Scope, list[str]] = {
    "collection": ["detector", "subtopics", "pairs", "joiner"],
    "document": ["span_ranker"],
}


class Description(BaseModel, extra="allow", frozen=True):
    """The sections of `settings`, and any other keys, are checked by the components."""

    format_version: int
    scope: Scope = "collection"  # unless the user asks for another that `components` has
    components: list[str] | dict[Scope, list[str]] | None = None
    encoders: dict[str, str] = {}  # the fingerprints of those that it was trained over
    int8: list[Effort] = []  # those at which a CPU runs an export to int8
    int8_on_first_use: list[Effort] = []  # the same, where the folder does not hold it
    notice: str | None = None  # what its training data's licence asks of a user
    settings: dict[str, Any]

    @property
    def language(self) -> str:
        return self.settings.get("language", "en")

    @property
    def encoder_names(self) -> dict[str, str]:
        """By the section of the settings."""
        keys = {"_encoder": "name", "_ranker": "encoder"}
        return {
            k: s[keys[end]] for k, s in self.settings.items() for end in keys if k.endswith(end)
        }

    @property
    def by_scope(self) -> dict[Scope, list[str]]:
        listed = IMPLIED[self.scope] if self.components is None else self.components
        return listed if isinstance(listed, dict) else {self.scope: listed}


def read_description(folder: Path) -> Description:
    path = folder / FILE
    if not path.is_file():
        raise CorefweaveError(
            f"{folder} is not a model: it has no model.json. The workflow writes one to "
            "results/<preset>/model, or to results/<preset>/document_model."
        )
    content = read_json(path)
    check_version(content.get("format_version") if isinstance(content, dict) else None, path)
    try:
        return Description.model_validate(content)
    except ValidationError as error:
        raise CorefweaveError(f"{path} is damaged: {describe(error)}.") from error


def write_description(
    folder: Path, scope: Scope, settings: Mapping[str, Any], **content: Any
) -> None:
    keys = {"scope": scope, "components": IMPLIED[scope], "settings": settings, **content}
    description = Description(format_version=FORMAT_VERSION, **keys)
    encoders = {name: fingerprint(name) for name in description.encoder_names.values()}
    write_json(folder / FILE, description.model_dump(mode="json") | {"encoders": encoders})
