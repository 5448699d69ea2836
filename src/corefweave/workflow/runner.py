"""Bringing one stage up to date, so that its folder is either whole or as it was."""

import shutil
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock

from corefweave.config import Config
from corefweave.errors import CorefweaveError
from corefweave.nn.hardware import check_gpu_for_training
from corefweave.storage.files import digest, write_json
from corefweave.storage.progress import log
from corefweave.workflow import graph
from corefweave.workflow.configuring import load_config
from corefweave.workflow.context import COST, StageContext
from corefweave.workflow.experiments.grid import Grid
from corefweave.workflow.installing import install
from corefweave.workflow.manifest import MANIFEST, is_current, recipe, write_manifest
from corefweave.workflow.metrics import write_curves, write_metrics
from corefweave.workflow.preflight import check_ready, fetch, fetch_for
from corefweave.workflow.reuse import copy_packaged


def run_stage(target: str, config: Config) -> None:
    """`target` is a stage, which stands for all its shards, or one shard."""
    name = graph.stage_of(target)
    if name == "metrics":
        write_metrics(config)
    elif name == "fetch":
        fetch(config)
    elif name == "install":
        install(config)
    elif name not in (*graph.training_stages(config), *graph.stages_for("resolve")):
        (graph.results_folder(config) / name).mkdir(parents=True, exist_ok=True)  # DVC expects one
        log.info("The preset %s has no use for %s.", config.preset, name)
    else:
        for part in graph.parts(name, config) if target == name else [target]:
            update(part, config)


def update(part: str, config: Config) -> None:
    work = Path("work", *graph.folder_of(part, config).parts[1:])
    work.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{work}.lock"):  # a second run waits, then finds the work done
        if is_current(part, config):
            log.info("%s is up to date.", part)
        else:
            check_ready(config, [graph.stage_of(part)])
            _build(part, config, work)


def _build(part: str, config: Config, work: Path) -> None:
    # Imported here, so that a stage that is up to date says so at once.
    from corefweave.storage.paging import paging_to
    from corefweave.workflow.costs import measured

    name, built_from = graph.stage_of(part), recipe(part, config)
    if built_from is None:
        needs = ", ".join(graph.inputs_of(name, config))
        raise CorefweaveError(f"{name} needs {needs} first. Run snakemake, or dvc repro --force.")
    folder = work / digest(built_from)[:16]
    resumed = folder.exists()
    context = StageContext(part, config, folder / "output", folder / "scratch")
    shutil.rmtree(context.output, ignore_errors=True)
    context.output.mkdir(parents=True)
    with measured() as cost, paging_to(work.parent):  # a node's own disk may be small, or in memory
        _run(name, context)
        write_curves(context.scratch, context.output)
        write_manifest(context.output, built_from)
    # Written after the manifest, which must not depend on it.
    write_json(context.output / COST, cost | {"resumed": resumed})
    _install(context.output, part, config)
    shutil.rmtree(work)
    log.info("%s took %d s.", part, cost["seconds"])


def _run(name: str, context: StageContext) -> None:
    if name in context.config.reuse:
        copy_packaged(name, context.output)
    if not graph.is_copied(name, context.config):
        stage = graph.STAGES[name]
        if stage.resources["gpu"]:
            check_gpu_for_training()
        module = import_module(f"corefweave.{stage.module}")
        getattr(module, stage.function)(context, **stage.arguments)


def _install(output: Path, part: str, config: Config) -> None:
    name = graph.stage_of(part)
    results = config.home(name)
    target = results / part
    shards = {results / shard for shard in graph.parts(name, config)}
    other_counts = set(results.glob(f"{name}/*-of-*")) - shards
    for folder in (target, *(other_counts if part != name else ())):
        (folder / MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(output, target)


def run_command(target: str, overrides: Mapping[str, Any], experiment: str | None) -> None:
    """What `corefweave stage` does: a stage of the preset, or a part of the grid."""
    config = load_config(overrides)
    if experiment:
        update(target, Grid(overrides).experiments[experiment])
    elif target == "experiments":
        from corefweave.workflow.experiments.report import write_experiments  # slow to import

        write_experiments(Grid(overrides))
    else:
        if target == "fetch" and config.experiments.only:
            for trial in Grid(overrides).runnable:
                fetch_for(trial.experiment, graph.with_inputs([trial.stage], trial.experiment))
        run_stage(target, config)
