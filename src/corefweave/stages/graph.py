"""What each stage reads. Snakemake's rules and dvc.yaml are held to this by a test."""

from pathlib import Path
from typing import NamedTuple

from corefweave.config import Config


class Stage(NamedTuple):
    inputs: tuple[str, ...]  # other stages
    settings: tuple[str, ...]  # config keys


def _stage(inputs: str, settings: str) -> Stage:
    return Stage(tuple(inputs.split()), tuple(settings.split()))


STAGES = {
    "corpus": _stage("", "corpus"),
    "treebank": _stage("", "treebank"),
    "subtopics": _stage("corpus", "subtopics seed"),
    "fast_vectors": _stage("corpus", "fast_encoder"),
    "vectors": _stage("corpus", "discourse_encoder"),
    "treebank_vectors": _stage("treebank", "discourse_encoder"),
    "nsp": _stage("corpus subtopics", "nsp seed"),
    "orders": _stage("corpus subtopics nsp", "orders nsp seed"),
    "coherence": _stage("corpus vectors orders", "coherence discourse_encoder seed"),
    "matrices": _stage(
        "corpus subtopics vectors coherence", "matrices coherence discourse_encoder"
    ),
    "scorer": _stage(
        "corpus subtopics fast_vectors vectors", "scorer fast_encoder discourse_encoder seed"
    ),
    "candidates": _stage("corpus subtopics scorer", "candidates"),
    "bridges": _stage("corpus subtopics vectors matrices candidates", "bridges discourse_encoder"),
    "parser": _stage("treebank treebank_vectors", "parser discourse_encoder seed"),
    "trees": _stage("corpus vectors bridges parser", "parser discourse_encoder"),
    "resolver": _stage("corpus vectors bridges trees", "resolver discourse_encoder seed"),
    "pair_scores": _stage("corpus vectors bridges trees resolver", "resolver discourse_encoder"),
    "model": _stage(
        "corpus subtopics coherence scorer candidates parser resolver pair_scores",
        "clustering fast_encoder discourse_encoder subtopics coherence matrices bridges parser "
        "scorer candidates resolver",
    ),
    "evaluation": _stage("corpus subtopics model", "corpus"),
}


def results_folder(config: Config) -> Path:
    return Path("results", config.preset)
