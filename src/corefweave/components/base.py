"""The one interface of a model's components, and what they are given to work with."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from corefweave.components.state import State
from corefweave.config import Effort, EncoderSettings
from corefweave.errors import CorefweaveError, describe
from corefweave.text.collection import Collection

if TYPE_CHECKING:
    from corefweave.encoders.vectors import Vectors

# What a component must see at once. A shard holds whole groups, with the links inside them.
Unit = Literal["document", "group", "collection"]

Value = TypeVar("Value")
Sections = TypeVar("Sections", bound=BaseModel)


@dataclass(frozen=True)
class ModelFiles:
    folder: Path  # of the weights
    description: Mapping[str, Any]  # the content of model.json

    def read(self, key: str, kind: type[Value]) -> Value:
        """A part of the description, such as `settings.detector`, checked."""
        value: Any = self.description
        for part in key.split("."):
            value = value.get(part) if isinstance(value, Mapping) else None
        return self._checked(key, value, kind)

    def settings(self, kind: type[Sections]) -> Sections:
        """Those sections of the settings that `kind` has."""
        sections = self.description["settings"].items()
        return self._checked(
            "settings", {k: v for k, v in sections if k in kind.model_fields}, kind
        )

    def _checked(self, key: str, value: Any, kind: type[Value]) -> Value:
        try:
            return TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            path = self.folder / "model.json"
            raise CorefweaveError(f"{path} is damaged at {key}: {describe(error)}.") from error


@dataclass
class Runtime:
    """The options and caches of one run."""

    vector_folders: Sequence[Path]  # new vectors go into the first
    memo: Path | None  # for finished work; only the same model, code and options get this folder
    threshold: float | None = None  # the user's least score for a link that a network proposes
    _encoded: dict[str, tuple[Collection, "Vectors"]] = field(default_factory=dict)

    def vectors(self, collection: Collection, encoder: EncoderSettings) -> "Vectors":
        from corefweave.encoders.vectors import Vectors  # which needs torch

        key = encoder.model_dump_json()
        if key not in self._encoded or self._encoded[key][0] is not collection:
            self._encoded[key] = collection, Vectors(collection, encoder, *self.vector_folders)
        return self._encoded[key][1]


class Component(ABC):
    """`needs` and `adds` name `mentions`, `links`, `includes` or attributes of the state."""

    unit: ClassVar[Unit]
    needs: ClassVar[tuple[str, ...]] = ()
    adds: ClassVar[tuple[str, ...]]
    efforts: ClassVar[tuple[Effort, ...]] = ("fast",)  # those that it tells apart
    joins_groups: ClassVar[bool] = False  # with weights that no other component uses
    words_per_second: float = math.inf  # roughly, at `accurate` on two cores
    encoders: Sequence[EncoderSettings] = ()  # whose vectors it asks the runtime for
    fine_tuned: Sequence[str] = ()  # the pretrained encoders that its own weights change

    @abstractmethod
    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        """Read the settings and the weights, which no later call does again."""

    @abstractmethod
    def __call__(self, state: State, runtime: Runtime) -> State: ...
