"""Downloading all that a preset needs, for nodes that cannot reach the internet."""

from collections.abc import Sequence

from corefweave.config import Config
from corefweave.corpora.loading import download
from corefweave.corpora.registry import CORPORA
from corefweave.encoders.hub import model_folder
from corefweave.storage.progress import log
from corefweave.workflow.graph import training_stages
from corefweave.workflow.origins import corpus_files, pretrained_models
from corefweave.workflow.preflight import check_ready


def fetch_for(config: Config, stages: Sequence[str]) -> None:
    check_ready(config, stages)
    for stage in stages:
        for name, local in corpus_files(stage, config).items():
            if not local:
                download(CORPORA[name])


def fetch(config: Config) -> None:
    fetch_for(config, training_stages(config))
    if config.resolve.inputs:
        for name in pretrained_models("resolve", config).values():
            model_folder(name)
    log.info("All that the preset %s needs is here.", config.preset)
