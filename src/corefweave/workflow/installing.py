"""Putting the model that a preset has trained in the package."""

import shutil
from pathlib import Path

from corefweave.config import Config
from corefweave.errors import CorefweaveError
from corefweave.model.shipped import BRIDGED, DEFAULTS, NEWS, PLAIN
from corefweave.storage.files import read_json, replacing
from corefweave.storage.progress import log
from corefweave.workflow.context import REPORT
from corefweave.workflow.graph import folder_of
from corefweave.workflow.manifest import MANIFEST, is_current

PACKAGED = {  # by preset: the stage that exports the model, and its folder
    "news": ("news_model", NEWS),
    "ecbplus": ("model", BRIDGED),
    "ecbplus-plain": ("model", PLAIN),
    "rucoco": ("document_model", DEFAULTS["ru"]),
}


def check_installable(config: Config) -> None:
    if config.preset not in PACKAGED:
        raise CorefweaveError(
            f"Only the presets {', '.join(PACKAGED)} make the package's models, and this is "
            f"{config.preset}. Any other model's folder can be given to --model."
        )


def install(config: Config, target: Path | None = None) -> None:
    check_installable(config)
    stage, packaged = PACKAGED[config.preset]
    source, target = folder_of(stage, config), target or packaged
    if not is_current(stage, config):
        raise CorefweaveError(f"{source} is out of date. Run snakemake, or dvc repro --force.")
    names = read_json(source / MANIFEST)["files"].keys() - {REPORT}
    for name in sorted(names):
        with replacing(target / name) as scratch:
            shutil.copyfile(source / name, scratch)
    for path in [path for path in target.iterdir() if path.name not in names]:
        path.unlink()
    log.info("%s is now the packaged model in %s.", source, target)
