"""What the Snakefile needs to let manifests, not times, decide what reruns."""

import json
import shlex
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.io import ancient
from snakemake.settings.types import DeploymentMethod

from corefweave.config import load_config
from corefweave.errors import CorefweaveError
from corefweave.stages.graph import STAGES, parts, results_folder
from corefweave.stages.manifest import is_current
from corefweave.stages.preflight import check_ready
from corefweave.stages.warm_start import start_server

if TYPE_CHECKING:
    from snakemake.workflow import Workflow


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except CorefweaveError as error:
        sys.exit(f"corefweave: {error}")


class Pipeline:
    def __init__(self, overrides: Mapping[str, Any], workflow: "Workflow") -> None:
        with _plain_errors():
            self.config = load_config(overrides)
        self.results = results_folder(self.config).as_posix()
        self.logs = f"logs/{self.config.preset}"
        self.trigger = cache(self._trigger)
        self._overrides = json.dumps(overrides)
        self._workflow = workflow
        self._in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

    def pattern(self, stage: str) -> str:
        """The stage's jobs, with a wildcard if it fans out."""
        fans_out = stage in STAGES and parts(stage, self.config) != [stage]
        return f"{stage}/{{shard}}" if fans_out else stage

    def folders(self, stages: Iterable[str]) -> list[str]:
        return [f"{self.results}/{part}" for name in stages for part in parts(name, self.config)]

    def command(self, part: str) -> str:
        python = "python" if self._in_conda else sys.executable
        return shlex.join(
            [python, "-m", "corefweave", "stage", part, "--overrides", self._overrides]
        )

    def _trigger(self, part: str) -> str:
        """An input file that is new exactly when the stage's manifest is out of date."""
        path = Path(".snakemake", "triggers", self.config.preset, part)
        stale = self._workflow.is_main_process and not is_current(part, self.config)
        if stale or not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # New content, or Snakemake would compare checksums and see no change.
            path.write_text(str(time.time_ns()))
        return str(path) if stale else ancient(str(path))

    def start(self) -> None:
        # A killed run leaves a backup behind, which the next would trip over.
        shutil.rmtree(Path(".snakemake", "backups", self.results), ignore_errors=True)
        rules = {job.rule.name for job in self._workflow.dag.needrun_jobs()}
        planned = [name for name in STAGES if name in rules]
        with _plain_errors():
            check_ready(self.config, planned)
        elsewhere = self._workflow.non_local_exec or self._in_conda
        if self.config.preset == "demo" and len(planned) > 1 and not elsewhere:
            start_server()
