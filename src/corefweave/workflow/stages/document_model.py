"""Train the ranker, tune it on dev, and export the folder that `resolve --model` takes."""

import shutil

from corefweave.components.within.span_ranker.decoding import tune
from corefweave.components.within.span_ranker.ranker import train_ranker
from corefweave.components.within.span_ranker.system import DocumentDescription
from corefweave.config import DocumentModelSettings
from corefweave.model.known_answer import write_known_answer
from corefweave.nn.training import Run
from corefweave.nn.weights import save_weights
from corefweave.storage.files import FORMAT_VERSION, write_json
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.document_bench import DocumentData
from corefweave.workflow.stages.document_inputs import read_inputs

RUCOCO_NOTICE = (
    "This model was trained on RuCoCo, whose licence (CC BY-NC 4.0) makes it non-commercial."
)


def build(context: StageContext) -> None:
    data, config = DocumentData(context), context.config
    collection, vectors = data.collection, data.vectors
    train, dev = (read_inputs(context, collection, split) for split in ("train", "dev"))
    run = Run(config.seed, context.scratch)
    ranker = train_ranker(collection, vectors, train, config.ranker, run, name="ranker")
    save_weights(ranker, context.output / "ranker.safetensors")
    for path in context.input("document_parser").glob("*.safetensors"):
        shutil.copyfile(path, context.output / path.name)

    thresholds, scores = tune(ranker, collection, vectors, dev)
    sections = config.model_dump(include=set(DocumentModelSettings.model_fields))
    description = DocumentDescription(
        format_version=FORMAT_VERSION,
        settings=DocumentModelSettings(**sections),
        thresholds=thresholds,
        notice=RUCOCO_NOTICE if config.document_corpus.name == "rucoco" else None,
    )
    write_json(context.output / "model.json", description.model_dump(mode="json"))
    write_known_answer(context.output)
    context.report({"training_documents": len(train), "dev": scores, **thresholds.model_dump()})
