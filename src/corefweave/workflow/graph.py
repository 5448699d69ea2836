"""What each stage reads. Snakemake's rules come from this, and a test holds dvc.yaml to it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from corefweave.config import Config


class Stage(NamedTuple):
    inputs: tuple[str, ...]  # other stages
    settings: tuple[str, ...]  # config keys; with `shards` among them, the stage fans out


def _stage(inputs: str, settings: str) -> Stage:
    return Stage(tuple(inputs.split()), tuple(settings.split()))


ACROSS_DOCUMENTS = {
    "corpus": _stage("", "corpus"),
    "treebank": _stage("", "treebank"),
    "subtopics": _stage("corpus", "subtopics seed"),
    "fast_vectors": _stage("corpus", "fast_encoder shards"),
    "vectors": _stage("corpus", "discourse_encoder shards"),
    "treebank_vectors": _stage("treebank", "discourse_encoder shards"),
    "nsp": _stage("corpus subtopics", "nsp seed"),
    "orders": _stage("corpus subtopics nsp", "orders nsp seed"),
    "coherence": _stage("corpus vectors orders", "coherence discourse_encoder seed"),
    "matrices": _stage(
        "corpus subtopics vectors coherence", "matrices coherence discourse_encoder shards"
    ),
    "detector": _stage(
        "corpus fast_vectors vectors", "detector fast_encoder discourse_encoder seed"
    ),
    "scorer": _stage(
        "corpus subtopics fast_vectors vectors", "scorer fast_encoder discourse_encoder seed"
    ),
    "adapted_scorer": _stage(
        "corpus subtopics fast_vectors detector",
        "adapt_scorer scorer detector subtopics fast_encoder seed",
    ),
    "joiner": _stage("corpus subtopics fast_vectors", "joiner fast_encoder seed"),
    "candidates": _stage("corpus subtopics scorer", "candidates"),
    "bridges": _stage(
        "corpus subtopics fast_vectors vectors matrices detector candidates",
        "bridges matrices detector fast_encoder discourse_encoder",
    ),
    "parser": _stage("treebank treebank_vectors", "parser discourse_encoder seed"),
    "trees": _stage("corpus vectors bridges parser", "parser discourse_encoder shards"),
    "resolver": _stage("corpus vectors bridges trees", "resolver discourse_encoder seed"),
    "pair_scores": _stage(
        "corpus vectors bridges trees resolver", "resolver discourse_encoder shards"
    ),
    "model": _stage(
        "corpus subtopics fast_vectors coherence detector scorer adapted_scorer joiner candidates "
        "parser resolver pair_scores",
        "clustering fast_encoder discourse_encoder subtopics coherence matrices bridges parser "
        "detector scorer adapt_scorer candidates resolver",
    ),
    "evaluation": _stage("corpus subtopics model", "corpus subtopics candidates"),
}

WITHIN_DOCUMENTS = {
    "document_corpus": _stage("", "document_corpus"),
    "document_treebank": _stage("", "document_treebank language"),
    "document_vectors": _stage("document_corpus", "document_encoder language shards"),
    "document_treebank_vectors": _stage("document_treebank", "document_encoder language shards"),
    "document_parser": _stage(
        "document_treebank document_treebank_vectors",
        "document_parser document_encoder language seed",
    ),
    "document_trees": _stage(
        "document_corpus document_vectors document_parser",
        "document_trees document_parser document_encoder language shards",
    ),
    "document_model": _stage(
        "document_corpus document_vectors document_parser document_trees",
        "ranker document_corpus document_trees document_parser document_encoder language seed",
    ),
    "document_ablation": _stage(
        "document_corpus document_vectors document_trees",
        "ablation ranker document_encoder language",
    ),
    "document_evaluation": _stage("document_corpus document_model", "document_corpus"),
}

# The `resolve` target, which applies a model to a user's own collection.
RESOLVING = {
    "input_documents": _stage("", "resolve"),
    "input_vectors": _stage("input_documents", "resolve shards"),
    "input_links": _stage("input_documents input_vectors", "resolve shards"),
    "resolve": _stage("input_documents input_vectors input_links", "resolve"),
}

# The `experiments` target. Only an Experiment has the setting `held_out`.
TRIALS = {
    "tuning": _stage(
        "corpus subtopics scorer candidates pair_scores", "clustering scorer candidates"
    ),
    "held_out": _stage("", "held_out"),
    "held_out_vectors": _stage("held_out", "fast_encoder discourse_encoder"),
    "trial": _stage(
        "held_out held_out_vectors coherence detector scorer candidates parser resolver tuning",
        "held_out fast_encoder discourse_encoder coherence matrices bridges parser detector scorer "
        "candidates resolver",
    ),
}

STAGES = ACROSS_DOCUMENTS | WITHIN_DOCUMENTS | RESOLVING | TRIALS


def is_copied(name: str, config: Config) -> bool:
    """Whether reused weights are all that the stage gives. The scorer gives its scores too."""
    return name in config.reuse and name != "scorer"


def inputs_of(name: str, config: Config) -> tuple[str, ...]:
    """The stage's inputs, less those that these settings have no use for."""
    if is_copied(name, config):
        return ()
    used = {
        "nsp": not config.orders.nli,
        "matrices": config.bridges.use_coherence,
        "coherence": config.bridges.use_coherence or name == "matrices",
        "detector": bool(config.bridges.without) or name in ("adapted_scorer", "model"),
        "adapted_scorer": config.adapt_scorer,
        "trees": config.resolver.tree,
        "parser": config.resolver.tree or name != "trial",  # `corefweave parse` needs a model's
    }
    return tuple(other for other in STAGES[name].inputs if used.get(other, True))


def with_inputs(names: Iterable[str], config: Config) -> list[str]:
    """The stages and all that they rest on, in an order that can be built."""
    needed = set(names)
    for name in reversed(STAGES):
        if name in needed:
            needed.update(inputs_of(name, config))
    return [name for name in STAGES if name in needed]


def training_stages(config: Config) -> list[str]:
    """Those that the preset's scopes need."""
    last = {"collection": ["evaluation"], "document": ["document_ablation", "document_evaluation"]}
    return with_inputs([name for scope in config.scopes for name in last[scope]], config)


def parts(name: str, config: Config) -> list[str]:
    """A stage's jobs, named as their folders are: `parser`, or `trees/1-of-2` and so on."""
    if "shards" not in STAGES[name].settings:
        return [name]
    return [f"{name}/{shard + 1}-of-{config.shards}" for shard in range(config.shards)]


def stage_of(part: str) -> str:
    return part.partition("/")[0]


def folder_of(part: str, config: Config) -> Path:
    return config.home(stage_of(part)) / part


def input_parts(name: str, config: Config) -> list[str]:
    return [part for other in inputs_of(name, config) for part in parts(other, config)]


def results_folder(config: Config) -> Path:
    return config.home("metrics")
