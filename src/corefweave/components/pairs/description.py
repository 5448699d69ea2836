"""The model.json of a cross-document model."""

from typing import Literal

from corefweave.components.pairs.decisions import Decision
from corefweave.config import Effort, ModelSettings, Settings
from corefweave.documents import Kind


class Description(Settings):
    format_version: int
    scope: Literal["collection"] = "collection"
    settings: ModelSettings
    decisions: dict[Effort, dict[Kind, Decision]]
    synonyms: list[tuple[str, str]]  # for the lemma filter
