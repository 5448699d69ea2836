"""What a stage is given to work with."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from corefweave.config import Config, Reusable
from corefweave.documents import Document
from corefweave.formats.jsonl import read_documents
from corefweave.storage.files import write_json
from corefweave.text.lang import ENGLISH, Language, language
from corefweave.workflow.graph import STAGES, Stage, folder_of, inputs_of, parts, stage_of

REPORT = "report.json"
COST = "cost.json"

Item = TypeVar("Item")


@dataclass(frozen=True)
class StageContext:
    part: str
    config: Config
    output: Path  # becomes results/<preset>/<part> if the job succeeds
    scratch: Path  # survives an interruption, and only the same recipe gets it back

    @property
    def stage(self) -> Stage:
        return STAGES[stage_of(self.part)]

    @property
    def language(self) -> Language:
        return language(self.config.language) if "language" in self.stage.sections else ENGLISH

    @property
    def source(self) -> str:
        """The input that has the documents."""
        return inputs_of(self.stage.name)[0]

    def documents(self) -> list[Document]:
        return read_documents(self.input(self.source) / "documents.jsonl")

    def sections(self, kind: type[Item]) -> list[Item]:
        """The declared settings of that kind, by which one function serves several stages."""
        values = (getattr(self.config, name) for name in self.stage.sections)
        return [value for value in values if isinstance(value, kind)]

    def section(self, kind: type[Item]) -> Item:
        (section,) = self.sections(kind)
        return section

    @property
    def shard(self) -> int:
        return parts(self.stage.name, self.config).index(self.part)

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This shard's part of the work."""
        return items[self.shard :: len(parts(self.stage.name, self.config))]

    def reads(self, stage: str) -> bool:
        return stage in inputs_of(self.stage.name, self.config)

    def inputs(self, stage: str) -> list[Path]:
        """A folder for each of the stage's shards."""
        assert self.reads(stage), f"{self.part} does not declare the input {stage}"
        return [folder_of(part, self.config) for part in parts(stage, self.config)]

    def input(self, stage: str) -> Path:
        (folder,) = self.inputs(stage)
        return folder

    def copy_weights(self, folder: Path) -> None:
        """Gather those of every input that is part of a model."""
        for stage in filter(self.reads, get_args(Reusable)):
            for path in self.input(stage).glob("*.safetensors"):
                shutil.copyfile(path, folder / path.name)

    def keep_vectors(self) -> None:
        """They were made in the scratch folder, so that an interrupted job resumes."""
        for path in self.scratch.glob("*/*.safetensors"):
            kept = self.output / path.parent.name / path.name
            kept.parent.mkdir(exist_ok=True)
            kept.unlink(missing_ok=True)
            kept.hardlink_to(path)

    def report(self, figures: dict[str, Any]) -> None:
        """Figures for metrics.json."""
        write_json(self.output / REPORT, figures)
