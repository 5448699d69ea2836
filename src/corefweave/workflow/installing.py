"""Putting the model that the preset `news` trained in the package, as its default."""

import shutil
from pathlib import Path

from corefweave.config import Config
from corefweave.errors import CorefweaveError
from corefweave.model.shipped import NEWS
from corefweave.storage.files import read_json, replacing
from corefweave.storage.progress import log
from corefweave.workflow.context import REPORT
from corefweave.workflow.graph import folder_of
from corefweave.workflow.manifest import MANIFEST, is_current

PRESET, STAGE = "news", "news_model"


def check_installable(config: Config) -> None:
    if config.preset != PRESET:
        raise CorefweaveError(
            f"Only the preset {PRESET} makes the package's default model, and this is "
            f"{config.preset}. Any other model's folder can be given to --model."
        )


def install(config: Config, target: Path = NEWS) -> None:
    check_installable(config)
    source = folder_of(STAGE, config)
    if not is_current(STAGE, config):
        raise CorefweaveError(f"{source} is out of date. Run snakemake, or dvc repro --force.")
    names = read_json(source / MANIFEST)["files"].keys() - {REPORT}
    for name in sorted(names):
        with replacing(target / name) as scratch:
            shutil.copyfile(source / name, scratch)
    for path in [path for path in target.iterdir() if path.name not in names]:
        path.unlink()
    log.info("%s is now the default model, in %s.", source, target)
