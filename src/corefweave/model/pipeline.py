"""A loaded model: its components, checked against each other and run in order."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from corefweave.components.base import ModelFiles, Runtime
from corefweave.components.state import State
from corefweave.config import EFFORTS, Effort, Scope
from corefweave.documents import Document
from corefweave.encoders.backends import vectors_key
from corefweave.encoders.hub import fingerprint
from corefweave.errors import CorefweaveError
from corefweave.model.description import Description
from corefweave.model.registry import COMPONENTS
from corefweave.storage.files import digest, file_digest
from corefweave.storage.fingerprints import code_digest
from corefweave.text.lang import language


class Pipeline:
    """The weights are read here, once. With `only`, just those components are loaded."""

    def __init__(
        self,
        folder: Path,
        description: Description,
        effort: Effort = "fast",
        scope: Scope | None = None,
        only: Sequence[str] | None = None,
    ) -> None:
        self.folder, self.description, self.scope = folder, description, scope or description.scope
        self.language = language(description.language)
        names = component_names(description, self.scope)
        self.effort: Effort = effort if effort in efforts_of(names) else "fast"
        files = ModelFiles(folder, description.model_dump(mode="json"))
        self.components = {
            name: COMPONENTS[name](files, self.effort) for name in (names if only is None else only)
        }
        self.encoders = [e for component in self.components.values() for e in component.encoders]
        tuned = {name for component in self.components.values() for name in component.fine_tuned}
        for name in (tuned | {e.name for e in self.encoders}) & description.encoders.keys():
            if fingerprint(name) != description.encoders[name]:
                raise CorefweaveError(
                    f"The encoder {name} has changed since the model in {folder} was trained over "
                    "it. Put the earlier one back, or train the model again."
                )
        stored = [file_digest(path) for path in sorted(folder.glob("*.*")) if path.is_file()]
        code = code_digest("model.pipeline")
        self._identity = [code, stored, files.description, names, self.effort]

    def runtime(self, vectors: Sequence[Path], memos: Path, threshold: float | None) -> Runtime:
        key = digest([self._identity, [*map(vectors_key, self.encoders)], threshold])
        return Runtime(vectors, memos / key, threshold)

    def run(self, state: State, runtime: Runtime, names: Iterable[str] | None = None) -> State:
        for name in self.components if names is None else names:
            state = self.components[name](state, runtime)
        return state

    def resolve(
        self, documents: Iterable[Document] | State, cache: Path, threshold: float | None = None
    ) -> State:
        if not isinstance(documents, State):
            documents = State.start(documents, self.language)
        return self.run(documents, self.runtime([cache / "vectors"], cache / "links", threshold))


def component_names(description: Description, scope: Scope) -> list[str]:
    """They are refused unless each comes after what it needs."""
    if scope not in description.by_scope:
        raise CorefweaveError(f"The model lists no components for --scope {scope}.")
    known: set[str] = set()
    for name in description.by_scope[scope]:
        if name not in COMPONENTS:
            raise CorefweaveError(
                f"The model needs the component {name!r}, and this corefweave has only "
                f"{', '.join(COMPONENTS)}. Upgrade corefweave."
            )
        if missing := sorted(set(COMPONENTS[name].needs) - known):
            raise CorefweaveError(
                f"The model's component {name!r} needs {', '.join(missing)}, which none before it "
                "adds. Mend 'components' in its model.json."
            )
        known.update(COMPONENTS[name].adds)
    return description.by_scope[scope]


def efforts_of(names: Sequence[str]) -> list[Effort]:
    return [e for e in EFFORTS if any(e in COMPONENTS[name].efforts for name in names)]


class Phases(NamedTuple):
    """A model's components, as the jobs of a sharded run take them in turn."""

    grouping: list[str]  # on the whole collection, from its text alone
    documents: list[str]  # in shards
    collection: list[str]
    groups: list[str]  # in shards
    rest: list[str]  # on the whole collection


def phases(names: Sequence[str]) -> Phases:
    units = {name: COMPONENTS[name].unit for name in names}
    grouping = [n for n in names if "group" in COMPONENTS[n].adds and not COMPONENTS[n].needs]
    if "group" in units.values() and not grouping:
        raise CorefweaveError("This model's groups depend on more than text, so it has no shards.")
    rest = [name for name in names if name not in grouping]

    def take(*allowed: str) -> list[str]:
        taken = []
        while rest and units[rest[0]] in allowed:
            taken.append(rest.pop(0))
        return taken

    documents = take("document")
    collection = take("collection") if any(units[name] == "group" for name in rest) else []
    return Phases(grouping, documents, collection, take("document", "group"), rest)
