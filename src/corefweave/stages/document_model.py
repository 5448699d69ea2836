"""Train the ranker, tune it on dev, and export the folder that `resolve --model` takes."""

import shutil

from corefweave.config import DocumentModelSettings
from corefweave.known_answer import write_known_answer
from corefweave.stages.document_bench import DocumentBench
from corefweave.stages.document_inputs import read_inputs
from corefweave.stages.job import Job
from corefweave.storage import FORMAT_VERSION, write_json
from corefweave.training import Run
from corefweave.weights import save_weights
from corefweave.withindoc.decoding import tune
from corefweave.withindoc.ranker import train_ranker
from corefweave.withindoc.system import DocumentDescription

RUCOCO_NOTICE = (
    "This model was trained on RuCoCo, whose licence (CC BY-NC 4.0) makes it non-commercial."
)


def build(job: Job) -> None:
    bench, config = DocumentBench(job), job.config
    collection, vectors = bench.collection, bench.vectors
    train, dev = (read_inputs(job, collection, split) for split in ("train", "dev"))
    run = Run(config.seed, job.scratch)
    ranker = train_ranker(collection, vectors, train, config.ranker, run, name="ranker")
    save_weights(ranker, job.output / "ranker.safetensors")
    for path in job.input("document_parser").glob("*.safetensors"):
        shutil.copyfile(path, job.output / path.name)

    thresholds, scores = tune(ranker, collection, vectors, dev)
    sections = config.model_dump(include=set(DocumentModelSettings.model_fields))
    description = DocumentDescription(
        format_version=FORMAT_VERSION,
        settings=DocumentModelSettings(**sections),
        thresholds=thresholds,
        notice=RUCOCO_NOTICE if config.document_corpus.name == "rucoco" else None,
    )
    write_json(job.output / "model.json", description.model_dump(mode="json"))
    write_known_answer(job.output)
    job.report({"training_documents": len(train), "dev": scores, **thresholds.model_dump()})
