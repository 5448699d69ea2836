"""What the Snakefile needs to let manifests, not times, decide what reruns."""

import json
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.io import ancient
from snakemake.settings.types import DeploymentMethod

from corefweave.config import Config
from corefweave.errors import CorefweaveError
from corefweave.workflow import graph
from corefweave.workflow.configuring import load_config
from corefweave.workflow.experiments.grid import Grid
from corefweave.workflow.installing import check_installable
from corefweave.workflow.manifest import is_current
from corefweave.workflow.preflight import check_ready
from corefweave.workflow.reuse import check_reusable
from corefweave.workflow.warm_start import start_server

if TYPE_CHECKING:
    from snakemake.workflow import Workflow


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except CorefweaveError as error:
        sys.exit(f"corefweave: {error}")


def _trigger_file(part: str, config: Config) -> Path:
    return Path(".snakemake", "triggers", *graph.folder_of(part, config).parts[1:])


def _renew(path: Path) -> None:
    """With new content, or Snakemake would compare checksums and see no change."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(time.time_ns()))


class Rules:
    def __init__(self, overrides: Mapping[str, Any], workflow: "Workflow") -> None:
        with _plain_errors():
            self.config = load_config(overrides)
            for stage in sorted({*self.config.reuse} & {*graph.training_stages(self.config)}):
                check_reusable(stage, self.config)  # now, so that a dry run refuses it too
        self.results = graph.results_folder(self.config).as_posix()
        self.logs = f"logs/{self.config.preset}"
        self._overrides = overrides
        self._triggers: dict[Path, str] = {}
        self._workflow = workflow
        self._in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        # Snakemake lists their folder once, at the first target, and misses any made after that.
        for part in (part for name in graph.STAGES for part in graph.parts(name, self.config)):
            if not (path := _trigger_file(part, self.config)).exists():
                _renew(path)

    def pattern(self, stage: str) -> str:
        """The stage's jobs, with a wildcard if it fans out."""
        return stage if graph.parts(stage, self.config) == [stage] else f"{stage}/{{shard}}"

    def folders(self, stages: Iterable[str]) -> list[str]:
        return [
            f"{self.results}/{part}" for name in stages for part in graph.parts(name, self.config)
        ]

    def to_install(self) -> list[str]:
        """A preset that makes no packaged model is refused before it is trained."""
        with _plain_errors():
            check_installable(self.config)
        return [f"{self.results}/metrics.json", *self.folders(graph.training_stages(self.config))]

    def inputs(self, part: str, config: Config) -> list[str]:
        earlier = [
            graph.folder_of(other, config)
            for other in graph.input_parts(graph.stage_of(part), config)
        ]
        return [*map(Path.as_posix, earlier), self._trigger(part, config)]

    def command(self, part: str, experiment: str | None = None) -> str:
        python = "python" if self._in_conda else sys.executable
        options = ["--overrides", json.dumps(self._overrides)]
        options += ["--experiment", experiment] if experiment else []
        return shlex.join([python, "-m", "corefweave", "stage", part, *options])

    @cached_property
    def _grid(self) -> Grid:
        with _plain_errors():
            return Grid(self._overrides)

    def experiment_inputs(self, experiment: str, part: str) -> list[str]:
        return self.inputs(part, self._grid.experiments[experiment])

    def resource(self, name: str) -> Callable[..., int]:
        """What a job's stage declares. Each retry asks for twice the memory and time."""

        def amount(wildcards: Any, attempt: int, rulename: str) -> int:
            stage = graph.STAGES[graph.stage_of(wildcards.get("part", rulename))]
            experiment = wildcards.get("experiment")
            if experiment and graph.is_copied(stage.name, self._grid.experiments[experiment]):
                stage = graph.Stage(light=True)
            return stage.resources[name] * (
                2 ** (attempt - 1) if name in ("mem_mb", "minutes") else 1
            )

        return amount

    def partition(self) -> dict[str, Callable[..., str | None]]:
        """No resource unless the config names partitions, so that a profile's default holds."""
        names, gpus = self.config.partitions, self.resource("gpu")

        def name(wildcards: Any, rulename: str) -> str | None:
            return names.gpu if gpus(wildcards, 1, rulename) else names.cpu

        return {"slurm_partition": name} if names.gpu else {}

    def trial_folders(self) -> list[str]:
        with _plain_errors():
            return [graph.folder_of(t.stage, t.experiment).as_posix() for t in self._grid.runnable]

    def _trigger(self, part: str, config: Config) -> str:
        """An input file that is new exactly when the stage's manifest is out of date."""
        path = _trigger_file(part, config)
        if path not in self._triggers:
            with _plain_errors():
                stale = self._workflow.is_main_process and not is_current(part, config)
            if stale or not path.exists():
                _renew(path)
            self._triggers[path] = str(path) if stale else ancient(str(path))
        return self._triggers[path]

    def start(self) -> None:
        # A killed run leaves a backup behind, which the next would trip over.
        shutil.rmtree(Path(".snakemake", "backups", self.results), ignore_errors=True)
        jobs = list(self._workflow.dag.needrun_jobs())
        rules = {job.rule.name for job in jobs}
        planned = [name for name in graph.STAGES if name in rules]
        with _plain_errors():
            check_ready(self.config, planned)
            for wildcards in (job.wildcards for job in jobs if job.rule.name == "experiment_stage"):
                shutil.rmtree(
                    Path(".snakemake/backups/results", wildcards.experiment), ignore_errors=True
                )
                check_ready(
                    self._grid.experiments[wildcards.experiment], [graph.stage_of(wildcards.part)]
                )
        elsewhere = self._workflow.non_local_exec or self._in_conda
        if self.config.preset == "demo" and len(planned) > 1 and not elsewhere:
            start_server()
