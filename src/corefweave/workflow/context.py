"""What a stage is given to work with."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from corefweave.config import Config, Reusable
from corefweave.storage.files import write_json
from corefweave.workflow.graph import folder_of, inputs_of, parts, stage_of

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
    def shard(self) -> int:
        return parts(stage_of(self.part), self.config).index(self.part)

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This shard's part of the work."""
        return items[self.shard :: len(parts(stage_of(self.part), self.config))]

    def reads(self, stage: str) -> bool:
        return stage in inputs_of(stage_of(self.part), self.config)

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

    def report(self, figures: dict[str, Any]) -> None:
        """Figures for metrics.json."""
        write_json(self.output / REPORT, figures)
