"""What `corefweave stage` does: a stage of the preset, or a part of the grid of experiments."""

from collections.abc import Mapping
from typing import Any

from corefweave.config import load_config
from corefweave.workflow.experiments.grid import Grid
from corefweave.workflow.fetch import fetch_for
from corefweave.workflow.graph import with_inputs
from corefweave.workflow.runner import run_stage, update


def run_command(target: str, overrides: Mapping[str, Any], experiment: str | None) -> None:
    config = load_config(overrides)
    if experiment:
        update(target, Grid(overrides).experiments[experiment])
    elif target == "experiments":
        from corefweave.workflow.experiments.report import write_experiments  # slow to import

        write_experiments(Grid(overrides))
    else:
        if target == "fetch" and config.experiments.only:
            for trial in Grid(overrides).runnable:
                fetch_for(trial.experiment, with_inputs([trial.stage], trial.experiment))
        run_stage(target, config)
