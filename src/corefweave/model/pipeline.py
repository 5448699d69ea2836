"""A loaded model: its components, checked against each other and run in order."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from corefweave.components.base import ModelFiles, Runtime
from corefweave.components.state import State
from corefweave.components.twins import with_twins
from corefweave.config import EFFORTS, Device, Effort, Scope
from corefweave.documents import Document
from corefweave.encoders.hub import fingerprint
from corefweave.errors import CorefweaveError
from corefweave.model.description import Description
from corefweave.model.registry import COMPONENTS, component
from corefweave.nn.hardware import choose_device, on_device
from corefweave.storage.files import digest, file_digest
from corefweave.storage.fingerprints import source_digest
from corefweave.storage.progress import log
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
        device: Device = "auto",
    ) -> None:
        self.folder, self.description, self.scope = folder, description, scope or description.scope
        self.language = language(description.language)
        names = component_names(description, self.scope)
        self.effort: Effort = effort if effort in efforts_of(names) else "fast"
        files = ModelFiles(folder, description.model_dump(mode="json"))
        # An export needs no download and no torch, and is about as fast as the rest of a run.
        self.device = choose_device(device, gains_from_gpu=self.effort not in description.int8)
        self._last = names[-1]
        with on_device(self.device):
            self.components = {
                name: component(name)(files, self.effort)
                for name in (names if only is None else only)
            }
        self.encoders = [e for step in self.components.values() for e in step.encoders]
        tuned = {name for step in self.components.values() for name in step.fine_tuned}
        for name in (tuned | {e.name for e in self.encoders}) & description.encoders.keys():
            if fingerprint(name) != description.encoders[name]:
                raise CorefweaveError(
                    f"The encoder {name} has changed since the model in {folder} was trained over "
                    "it. Put the earlier one back, or train the model again."
                )
        stored = [file_digest(path) for path in sorted(folder.glob("*.*")) if path.is_file()]
        self.key = digest([source_digest(), stored, files.description, names, self.effort])

    def runtime(self, vectors: Sequence[Path], memos: Path, threshold: float | None) -> Runtime:
        key = [self.key, self.device, threshold]
        if self.encoders:
            from corefweave.encoders.backends import vectors_key  # which needs torch

            with on_device(self.device):
                key += map(vectors_key, self.encoders)
        return Runtime(vectors, memos / digest(key), threshold)

    def run(self, state: State, runtime: Runtime, names: Iterable[str] | None = None) -> State:
        with on_device(self.device):
            for name in self.components if names is None else names:
                started = time.perf_counter()
                state = self.components[name](state, runtime)
                if name == self._last and self.scope == "collection":
                    state = with_twins(state)
                log.debug("%s took %.1f s", name, time.perf_counter() - started)
        return state

    def resolve(
        self,
        documents: Iterable[Document] | State,
        cache: Path | None,
        threshold: float | None = None,
        names: Iterable[str] | None = None,
    ) -> State:
        """Documents are screened first, and a state is taken as it is."""
        if not isinstance(documents, State):
            documents = State.start(documents, self.language).screened()
        if cache:
            runtime = self.runtime([cache / "vectors"], cache / "links", threshold)
            return self.run(documents, runtime, names)
        if not self.encoders:
            return self.run(documents, Runtime([], None, threshold), names)
        with TemporaryDirectory() as scratch:  # token vectors are always read from disk
            return self.resolve(documents, Path(scratch), threshold, names)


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
        if missing := sorted(set(component(name).needs) - known):
            raise CorefweaveError(
                f"The model's component {name!r} needs {', '.join(missing)}, which none before it "
                "adds. Mend 'components' in its model.json."
            )
        known.update(component(name).adds)
    return description.by_scope[scope]


def efforts_of(names: Sequence[str]) -> list[Effort]:
    return [e for e in EFFORTS if any(e in component(name).efforts for name in names)]


class Phases(NamedTuple):
    """A model's components, as the jobs of a sharded run take them in turn."""

    grouping: list[str]  # on the whole collection, from its text alone
    documents: list[str]  # in shards
    collection: list[str]
    groups: list[str]  # in shards
    rest: list[str]  # on the whole collection


def phases(names: Sequence[str]) -> Phases:
    units = {name: component(name).unit for name in names}
    grouping = [n for n in names if "group" in component(n).adds and not component(n).needs]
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
