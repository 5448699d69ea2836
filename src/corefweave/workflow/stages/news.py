"""Putting the trained parts of the model for news into one folder."""

import shutil
from pathlib import Path

from corefweave.components.names.component import FILES
from corefweave.components.story.calibration import fit_calibration
from corefweave.components.story.resolver import WEIGHTS
from corefweave.config import EFFORTS, NewsSettings
from corefweave.documents import Document
from corefweave.model.description import FILE, read_description, write_description
from corefweave.model.known_answer import write_known_answer
from corefweave.model.pipeline import Pipeline
from corefweave.storage.files import read_json, write_json
from corefweave.workflow.context import REPORT, StageContext
from corefweave.workflow.corpus_lists import by_corpus
from corefweave.workflow.graph import Stage
from corefweave.workflow.provenance import write_recipe
from corefweave.workflow.ranker_files import (
    is_exportable,
    names_folder,
    ranker_folder,
)

COMPONENTS = {
    "collection": [
        "head_ranker_with_events",
        "stories",
        "names",
        "event_names",
        "story_linker",
        "chain_joiner",
        "story_joiner",
        "index_linker",
        "long_chain_joiner",
        "reporter",
    ],
    "document": ["head_ranker", "reporter"],
}


@Stage(
    "news_model",
    inputs="story_corpus fast_ranker accurate_ranker name_linker fast_linker accurate_linker "
    "fast_joiner accurate_joiner story_resolver int8_export",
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
    for_names = (names_folder(context) / name for name in FILES)
    joiners = [path for e in EFFORTS for path in context.input(f"{e}_joiner").glob("*.safetensors")]
    for path in (*context.input("int8_export").glob("*.onnx"), *for_names, *joiners):
        shutil.copyfile(path, context.output / path.name)
    thresholds = {e: read_json(folder / "thresholds.json") for e, folder in linkers.items()}
    weight = None
    if context.reads("story_resolver"):
        weight = read_json(context.input("story_resolver") / REPORT)["weight"]
    if weight:
        shutil.copyfile(context.input("story_resolver") / WEIGHTS, context.output / WEIGHTS)
    is_trained = {  # small corpora may have too little for these
        "index_linker": all("index" in of_effort for of_effort in thresholds.values()),
        **dict.fromkeys(["chain_joiner", "long_chain_joiner"], len(joiners) == len(EFFORTS)),
    }
    write_description(
        context.output,
        "collection",
        context.config.model_dump(mode="json", include=set(NewsSettings.model_fields)),
        components={
            scope: [name for name in names if is_trained.get(name, True)]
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


def calibrate(folder: Path, documents: list[Document]) -> None:
    description = read_description(folder).model_copy(update={"calibration": None})
    fitted = {
        effort: fit_calibration(Pipeline(folder, description, effort).resolve(documents, None))
        for effort in (EFFORTS if documents else ())
    }
    write_json(folder / FILE, description.model_dump(mode="json") | {"calibration": fitted})
