"""Training each effort's story linker and chain joiner, and the resolver of `accurate`."""

from collections.abc import Iterator

from corefweave.components.base import ModelFiles, Runtime
from corefweave.components.event_names.component import EventNameLinker
from corefweave.components.joining.chain_fitting import score_on_dev, train_chain_scorer
from corefweave.components.names.component import NameLinker
from corefweave.components.state import State
from corefweave.components.story.fitting import fit_linker
from corefweave.components.story.linker import BlockLinker, load_scorers
from corefweave.components.story.resolver_fitting import (
    train_story_resolver,
    weigh_resolver,
)
from corefweave.components.subtopics.component import Stories
from corefweave.components.within.head_ranker.component import EntityAndEventRanker
from corefweave.config import Effort
from corefweave.nn.training import Run
from corefweave.storage.arrays import write_arrays
from corefweave.storage.files import cache_folder, read_json, write_json
from corefweave.storage.progress import log
from corefweave.text.lang import ENGLISH
from corefweave.workflow.context import StageContext
from corefweave.workflow.corpus_lists import by_corpus
from corefweave.workflow.graph import Stage
from corefweave.workflow.provenance import LINKER_COLUMNS
from corefweave.workflow.ranker_files import names_folder, ranker_files
from corefweave.workflow.reuse import story_resolver_start


@Stage(
    "fast_linker",
    inputs="story_corpus fast_ranker name_linker",
    settings="story_linker stories fast_ranker train_rankers train_names int8 "
    "int8_on_first_use seed",
    only_if={"fast_ranker": "train_rankers", "name_linker": "train_names"},
    arguments={"effort": "fast"},
    mem_mb=8000,
    minutes=60,
)
@Stage(
    "accurate_linker",
    inputs="story_corpus accurate_ranker name_linker",
    settings="story_linker stories accurate_ranker train_rankers train_names int8 "
    "int8_on_first_use seed",
    only_if={"accurate_ranker": "train_rankers", "name_linker": "train_names"},
    arguments={"effort": "accurate"},
    mem_mb=12000,
    minutes=120,
)
def train_linker(context: StageContext, effort: Effort) -> None:
    """Train the linker of a story's nameless entities and events, and tune it on dev."""
    config = context.config
    train = [state for _, state in _states(context, effort, "train")]
    dev = dict(_states(context, effort, "dev"))
    run = Run(config.seed, context.scratch)
    fitted = fit_linker(train, dev, config.story_linker, config.stories.block_mentions, run)
    write_arrays(context.output / f"story-{effort}.safetensors", fitted.weights)
    write_json(context.output / "thresholds.json", fitted.thresholds)
    write_json(context.output / LINKER_COLUMNS, fitted.columns)
    context.report(fitted.report)


@Stage(
    "fast_joiner",
    inputs="story_corpus fast_ranker name_linker fast_linker",
    settings="chain_joiner stories fast_ranker train_rankers train_names int8 "
    "int8_on_first_use seed",
    only_if={"fast_ranker": "train_rankers", "name_linker": "train_names"},
    arguments={"effort": "fast"},
    mem_mb=8000,
    minutes=30,
)
@Stage(
    "accurate_joiner",
    inputs="story_corpus accurate_ranker name_linker accurate_linker",
    settings="chain_joiner stories accurate_ranker train_rankers train_names int8 "
    "int8_on_first_use seed",
    only_if={"accurate_ranker": "train_rankers", "name_linker": "train_names"},
    arguments={"effort": "accurate"},
    mem_mb=8000,
    minutes=60,
)
def train_joiner(context: StageContext, effort: Effort) -> None:
    """Train the joiner of whole chains of events, on the chains of that effort's linker."""
    config, linker = context.config, _block_linker(context, effort)
    most, run = config.stories.block_mentions, Run(config.seed, context.scratch)
    train = (state for _, state in _states(context, effort, "train", only_gold=True))
    if not (scorer := train_chain_scorer(train, linker, config.chain_joiner, most, run)):
        log.warning("The corpora have too few long chains of events to learn how to join them.")
        return
    write_arrays(context.output / f"chains-{effort}.safetensors", scorer.arrays())
    columns = {"items": scorer.network.items, "pairs": scorer.network.pairs}
    write_json(context.output / LINKER_COLUMNS, columns)
    context.report({"dev": score_on_dev(_states(context, effort, "dev"), linker, scorer, most)})


@Stage(
    inputs="story_corpus accurate_ranker name_linker accurate_linker",
    settings="story_resolver stories accurate_ranker train_rankers train_names int8 "
    "int8_on_first_use seed",
    only_if={"accurate_ranker": "train_rankers", "name_linker": "train_names"},
    mem_mb=12000,
    minutes=120,
)
def story_resolver(context: StageContext) -> None:
    """Train the resolver on the events that `accurate` doubts, and weigh it on dev."""
    config, linker = context.config, _block_linker(context, "accurate")
    files, run = ranker_files(context, "accurate"), Run(config.seed, context.scratch)
    train = (state for _, state in _states(context, "accurate", "train", only_gold=True))
    start = story_resolver_start(config)
    train_story_resolver(train, linker, files, run, context.output, start)
    dev = _states(context, "accurate", "dev")
    report = weigh_resolver(dev, linker, files, context.output)
    context.report(report | {"from_bridged": bool(start)})


def _block_linker(context: StageContext, effort: Effort) -> BlockLinker:
    folder = context.input(f"{effort}_linker")
    scorers = load_scorers(folder / f"story-{effort}.safetensors")
    return BlockLinker(scorers, read_json(folder / "thresholds.json"))


def _states(
    context: StageContext, effort: Effort, split: str, only_gold: bool = False
) -> Iterator[tuple[str, State]]:
    """Each corpus as the story linker gets it. A dev split that is labelled in part comes twice:
    alone, and among detected mentions."""
    files = ranker_files(context, effort)
    names = NameLinker(ModelFiles(names_folder(context), {}), effort)
    steps = [EntityAndEventRanker(files, effort), Stories(files, effort), names]
    steps.append(EventNameLinker(files, effort))
    runtime = Runtime([context.scratch, cache_folder() / "vectors"], context.scratch)
    for name, documents in by_corpus(d for d in context.documents() if d.split == split).items():
        if only_gold and not any(document.mentions for document in documents):
            continue
        starts = {name: State.start(documents, ENGLISH)}
        if split == "dev" and any(d.mentions and d.annotated is not None for d in documents):
            raw = {"raw": [True] * len(documents)}
            starts[f"{name}, among detected mentions"] = starts[name].add(documents=raw)
        for label, state in starts.items():
            for step in steps:
                state = step(state, runtime)
            yield label, state
