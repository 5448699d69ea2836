"""Bringing one stage up to date, so that its folder is either whole or as it was."""

import resource
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path

from corefweave.config import Config
from corefweave.errors import CorefweaveError
from corefweave.progress import log
from corefweave.stages.graph import STAGES, results_folder
from corefweave.stages.job import Job
from corefweave.stages.manifest import MANIFEST, is_current, recipe, write_manifest
from corefweave.stages.metrics import COST, write_metrics
from corefweave.stages.preflight import check_ready
from corefweave.storage import digest, write_json


def run_stage(name: str, config: Config) -> None:
    if name == "metrics":
        write_metrics(config)
    elif is_current(name, config):
        log.info("%s is up to date.", name)
    else:
        check_ready(config)
        _build(name, config)


def _build(name: str, config: Config) -> None:
    started = time.monotonic()
    built_from = recipe(name, config)
    if built_from is None:
        raise CorefweaveError(f"{name} needs {', '.join(STAGES[name].inputs)} to be built first.")
    work = Path("work", config.preset, name, digest(built_from)[:16])
    resumed = work.exists()
    job = Job(name, config, work / "output", work / "scratch")
    shutil.rmtree(job.output, ignore_errors=True)
    job.output.mkdir(parents=True)
    import_module(f"corefweave.stages.{name}").build(job)

    write_manifest(job.output, built_from)
    seconds = round(time.monotonic() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (
        20 if sys.platform == "darwin" else 10
    )
    # Written after the manifest, which must not depend on it.
    write_json(job.output / COST, {"seconds": seconds, "peak_mb": peak, "resumed": resumed})

    target = results_folder(config) / name
    target.parent.mkdir(parents=True, exist_ok=True)
    (target / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    shutil.move(job.output, target)
    shutil.rmtree(work.parent)
    log.info("%s took %d s.", name, seconds)
