"""What a stage is given to work with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corefweave.config import Config
from corefweave.stages.graph import STAGES, results_folder
from corefweave.storage import write_json

REPORT = "report.json"


@dataclass(frozen=True)
class Job:
    name: str
    config: Config
    output: Path  # becomes results/<preset>/<name> if the stage succeeds
    scratch: Path  # survives an interruption, and only the same recipe gets it back

    def input(self, stage: str) -> Path:
        assert stage in STAGES[self.name].inputs, f"{self.name} does not declare the input {stage}"
        return results_folder(self.config) / stage

    def report(self, figures: dict[str, Any]) -> None:
        """Figures for metrics.json."""
        write_json(self.output / REPORT, figures)
