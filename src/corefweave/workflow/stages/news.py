"""The model for news: a story linker over each effort's head ranker, and the export of both."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from corefweave.components.base import ModelFiles, Runtime
from corefweave.components.event_names.component import EventNameLinker
from corefweave.components.names.component import FILES, NameLinker
from corefweave.components.state import State
from corefweave.components.story.calibration import fit_calibration
from corefweave.components.story.fitting import fit_linker
from corefweave.components.story.linker import load_scorers
from corefweave.components.story.resolver import WEIGHTS, StoryResolver
from corefweave.components.story.resolver_fitting import (
    TrainedLinker,
    train_story_resolver,
    weigh_resolver,
)
from corefweave.components.story.training_blocks import in_long_stories
from corefweave.components.subtopics.component import Stories
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.components.within.head_ranker.component import EntityAndEventRanker
from corefweave.components.within.head_ranker.export import agreement, export_ranker, sample_text
from corefweave.components.within.head_ranker.onnx_reader import OnnxReader
from corefweave.components.within.head_ranker.torch_reader import TorchReader
from corefweave.config import EFFORTS, Effort, NewsSettings
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.model.description import FILE, read_description, write_description
from corefweave.model.known_answer import write_known_answer
from corefweave.model.pipeline import Pipeline
from corefweave.model.shipped import NEWS
from corefweave.nn.training import Run
from corefweave.storage.arrays import write_arrays
from corefweave.storage.files import cache_folder, read_json, rounded, write_json
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.workflow.context import REPORT, StageContext
from corefweave.workflow.corpus_lists import by_corpus, read_corpora, write_corpora
from corefweave.workflow.graph import Stage
from corefweave.workflow.provenance import LINKER_COLUMNS, write_recipe
from corefweave.workflow.ranker_files import is_exportable, ranker_files, ranker_folder
from corefweave.workflow.reuse import story_resolver_start

COMPONENTS = {
    "collection": [
        "head_ranker_with_events",
        "stories",
        "names",
        "event_names",
        "story_linker",
        "story_joiner",
        "index_linker",
        "reporter",
    ],
    "document": ["head_ranker", "reporter"],
}
DEV_EVERY = 3  # chains
TEXTS_TO_COMPARE = 30
LEAST_AGREEMENT = 80  # percent; rounding costs about one, and a faulty export most


@Stage("story_corpus", settings="story_corpora stories", light=True)
def story_corpus(context: StageContext) -> None:
    """Gather the story linkers' train and dev documents."""
    documents = (
        d for d in read_corpora(context, context.config.story_corpora.names) if d.split != "test"
    )
    kept = []
    for corpus in by_corpus(map(_without_catch_all, documents)).values():
        is_labelled = any(document.mentions for document in corpus)
        kept += (
            _with_train_split(corpus)
            if is_labelled
            else in_long_stories(corpus, context.config.stories)
        )
    write_corpora(context, kept)


def _with_train_split(corpus: list[Document]) -> list[Document]:
    """WEC comes without its train split, so most chains of its dev split teach."""
    if getattr(corpus[0], "corpus", "") != "wec":
        return corpus
    firsts = [min(str(m.chain) for m in document.mentions or ()) for document in corpus]
    return [
        document.model_copy(update={"split": "train" if number % DEV_EVERY else "dev"})
        for document, number in zip(corpus, number_in_order(firsts), strict=True)
    ]


def _without_catch_all(document: Document) -> Document:
    """GVC's chain 0 holds whatever its annotators could not place, so it teaches nothing."""
    if getattr(document, "corpus", "") != "gvc":
        return document
    kept = [m for m in document.mentions or () if not str(m.chain).endswith("/0")]
    return document.model_copy(update={"mentions": tuple(kept)})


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
    inputs="story_corpus accurate_ranker name_linker accurate_linker",
    settings="story_resolver stories accurate_ranker train_rankers train_names int8 "
    "int8_on_first_use seed",
    only_if={"accurate_ranker": "train_rankers", "name_linker": "train_names"},
    mem_mb=12000,
    minutes=120,
)
def story_resolver(context: StageContext) -> None:
    """Train the resolver on the events that `accurate` doubts, and weigh it on dev."""
    config, folder = context.config, context.input("accurate_linker")
    linker = TrainedLinker(
        load_scorers(folder / "story-accurate.safetensors"),
        read_json(folder / "thresholds.json"),
        config.stories.block_mentions,
    )
    files, run = ranker_files(context, "accurate"), Run(config.seed, context.scratch)
    train = (state for _, state in _states(context, "accurate", "train", only_gold=True))
    start = story_resolver_start(config)
    train_story_resolver(train, linker, files, run, context.output, start)
    dev = _states(context, "accurate", "dev")
    report = weigh_resolver(dev, linker, StoryResolver(context.output, files))
    context.report(report | {"from_bridged": bool(start)})


def _states(
    context: StageContext, effort: Effort, split: str, only_gold: bool = False
) -> Iterator[tuple[str, State]]:
    """Each corpus as the story linker gets it. One that is labelled in part comes twice: alone,
    and among detected mentions."""
    files = ranker_files(context, effort)
    names = NameLinker(ModelFiles(_names_folder(context), {}), effort)
    steps = [EntityAndEventRanker(files, effort), Stories(files, effort), names]
    steps.append(EventNameLinker(files, effort))
    runtime = Runtime([context.scratch, cache_folder() / "vectors"], context.scratch)
    for name, documents in by_corpus(d for d in context.documents() if d.split == split).items():
        if only_gold and not any(document.mentions for document in documents):
            continue
        starts = {name: State.start(documents, ENGLISH)}
        if not only_gold and any(d.mentions and d.annotated is not None for d in documents):
            raw = {"raw": [True] * len(documents)}
            starts[f"{name}, among detected mentions"] = starts[name].add(documents=raw)
        for label, state in starts.items():
            for step in steps:
                state = step(state, runtime)
            yield label, state


@Stage(
    inputs="story_corpus fast_ranker accurate_ranker",
    settings="int8 fast_ranker accurate_ranker train_rankers",
    only_if={"fast_ranker": "train_rankers", "accurate_ranker": "train_rankers"},
    gpu=0,
    mem_mb=8000,
)
def int8_export(context: StageContext) -> None:
    """Export the rankers to ONNX in int8, and check that they decide as they do in torch."""
    held_out = Collection([d for d in context.documents() if d.split == "dev"][:TEXTS_TO_COMPARE])
    texts = [[held_out.sentences[n].words for n in run] for run in held_out.document_sentences]
    report: dict[str, dict[str, float]] = {}
    for effort in context.config.int8:
        source, settings = (
            ranker_folder(context, effort),
            getattr(context.config, f"{effort}_ranker"),
        )
        export_ranker(source, effort, settings, context.output)
        readers = TorchReader(source, effort, settings), OnnxReader(context.output, effort)
        report[effort] = shares = agreement(
            *readers, [text for text in texts if text] or [sample_text()]
        )
        if min(shares[kind] for kind in ("heads", "tags", "pointers")) < LEAST_AGREEMENT:
            raise CorefweaveError(
                f"In int8, the {effort} ranker makes too few of the same decisions: "
                f"{rounded(shares)} percent. Take {effort} out of the setting 'int8'."
            )
    context.report(report)


@Stage(
    "news_model",
    inputs="story_corpus fast_ranker accurate_ranker name_linker fast_linker accurate_linker "
    "story_resolver int8_export",
    settings="fast_ranker accurate_ranker stories story_resolver train_rankers train_names int8 "
    "int8_on_first_use calibration_corpus",
    only_if={
        "fast_ranker": "train_rankers",
        "accurate_ranker": "train_rankers",
        "name_linker": "train_names",
        "story_resolver": "story_resolver.budget",
    },
)
def news_model(context: StageContext) -> None:
    """Export the folder that `corefweave resolve --model` takes."""
    linkers = {effort: context.input(f"{effort}_linker") for effort in EFFORTS}
    for effort in EFFORTS:
        for folder, name in (
            (ranker_folder(context, effort), "ranker"),
            (linkers[effort], "story"),
        ):
            shutil.copyfile(
                folder / (file := f"{name}-{effort}.safetensors"), context.output / file
            )
    for_names = (_names_folder(context) / name for name in FILES)
    for path in (*context.input("int8_export").glob("*.onnx"), *for_names):
        shutil.copyfile(path, context.output / path.name)
    thresholds = {e: read_json(folder / "thresholds.json") for e, folder in linkers.items()}
    weight = None
    if context.reads("story_resolver"):
        weight = read_json(context.input("story_resolver") / REPORT)["weight"]
    if weight:
        shutil.copyfile(context.input("story_resolver") / WEIGHTS, context.output / WEIGHTS)
    has_index = all("index" in of_effort for of_effort in thresholds.values())
    write_description(
        context.output,
        "collection",
        context.config.model_dump(mode="json", include=set(NewsSettings.model_fields)),
        components={
            scope: [name for name in names if has_index or name != "index_linker"]
            for scope, names in COMPONENTS.items()
        },
        int8=context.config.int8,
        int8_on_first_use=[
            e for e in context.config.int8_on_first_use if is_exportable(context.config, e)
        ],
        story_thresholds=thresholds,
        resolver_weight=weight,
    )
    held_out = by_corpus(document for document in context.documents() if document.split == "dev")
    calibrate(context.output, held_out.get(context.config.calibration_corpus or "", []))
    write_known_answer(context.output)
    write_recipe(context.output, context.config)


def _names_folder(context: StageContext) -> Path:
    return context.input("name_linker") if context.reads("name_linker") else NEWS


def calibrate(folder: Path, documents: list[Document]) -> None:
    description = read_description(folder).model_copy(update={"calibration": None})
    fitted = {
        effort: fit_calibration(Pipeline(folder, description, effort).resolve(documents, None))
        for effort in (EFFORTS if documents else ())
    }
    write_json(folder / FILE, description.model_dump(mode="json") | {"calibration": fitted})
