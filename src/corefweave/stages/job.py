"""What a stage is given to work with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from corefweave.config import Config
from corefweave.stages.graph import STAGES, parts, results_folder, stage_of
from corefweave.storage import write_json

REPORT = "report.json"

Item = TypeVar("Item")


@dataclass(frozen=True)
class Job:
    part: str
    config: Config
    output: Path  # becomes results/<preset>/<part> if the job succeeds
    scratch: Path  # survives an interruption, and only the same recipe gets it back

    @property
    def shard(self) -> int:
        return parts(stage_of(self.part), self.config).index(self.part)

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This shard's part of the work."""
        return items[self.shard :: self.config.shards]

    def inputs(self, stage: str) -> list[Path]:
        """A folder for each of the stage's shards."""
        declared = STAGES[stage_of(self.part)].inputs
        assert stage in declared, f"{self.part} does not declare the input {stage}"
        return [results_folder(self.config) / part for part in parts(stage, self.config)]

    def input(self, stage: str) -> Path:
        (folder,) = self.inputs(stage)
        return folder

    def report(self, figures: dict[str, Any]) -> None:
        """Figures for metrics.json."""
        write_json(self.output / REPORT, figures)
