"""Training, exporting and scoring the model that links within documents."""

import shutil
from statistics import mean, stdev
from typing import Any

from corefweave.components.within.span_ranker.decoding import tune
from corefweave.components.within.span_ranker.inputs import Input, make_input
from corefweave.components.within.span_ranker.training import train_ranker
from corefweave.config import AblationRow, Distance, DocumentModelSettings
from corefweave.corpora.registry import CORPORA
from corefweave.discourse.analysis import Parsed
from corefweave.documents import Document
from corefweave.formats.jsonl import write_documents
from corefweave.model.description import read_description, write_description
from corefweave.model.known_answer import write_known_answer
from corefweave.model.pipeline import Pipeline
from corefweave.nn.training import Run
from corefweave.results.naming import name_chains, with_chains
from corefweave.scoring.protocol import score
from corefweave.storage.files import read_json
from corefweave.text.collection import Collection
from corefweave.workflow.context import REPORT, StageContext
from corefweave.workflow.graph import Stage
from corefweave.workflow.training_data import TrainingData
from corefweave.workflow.tree_files import read_trees

ACROSS_DOCUMENTS = ["span_ranker", "name_finder", "stories", "names", "reporter"]
ROWS: dict[AblationRow, list[Distance]] = {
    "baseline": [],
    "D_Lin": ["linear"],
    "D_Rh": ["rhetorical"],
    "D_LCA": ["lca"],
}


@Stage(
    inputs="document_corpus document_vectors document_parser document_trees",
    settings="ranker document_corpus document_trees document_parser document_encoder language seed "
    "stories",
    mem_mb=8000,
    minutes=240,
)
def document_model(context: StageContext) -> None:
    """Train the ranker, tune it on dev, and export the folder that `resolve --model` takes."""
    data, config = TrainingData(context), context.config
    collection, vectors = data.collection, data.vectors
    train, dev = (_read_inputs(context, collection, split) for split in ("train", "dev"))
    run = Run(config.seed, context.scratch)
    ranker = train_ranker(collection, vectors, train, config.ranker, run, name="ranker")
    ranker.save(context.output)
    for path in context.input("document_parser").glob("*.safetensors"):
        shutil.copyfile(path, context.output / path.name)

    thresholds, scores = tune(ranker, collection, vectors, dev)
    sections = config.model_dump(
        mode="json", include={*DocumentModelSettings.model_fields, "stories"}
    )
    corpus = CORPORA.get(config.document_corpus.name)
    notice = corpus.notice if corpus else None
    content: dict[str, Any] = {"thresholds": thresholds, "notice": notice}
    if config.document_encoder.backend != "torch":
        content["int8"] = ["fast"]
    if context.language.finds_names:
        content["components"] = {"document": ["span_ranker"], "collection": ACROSS_DOCUMENTS}
    write_description(context.output, "document", sections, **content)
    write_known_answer(context.output)
    context.report({"training_documents": len(train), "dev": scores, **thresholds.model_dump()})


@Stage(
    inputs="document_corpus document_vectors document_trees document_model",
    settings="ablation ranker document_encoder language",
    only_if={"document_model": "ablation.is_full_size"},
    ends="document",
    mem_mb=6000,
    minutes=240,
)
def document_ablation(context: StageContext) -> None:
    """Table 2 of Chistova and Smirnov 2023: a ranker with no distance, and one with each."""
    config, ablation = context.config, context.config.ablation
    if not ablation.seeds:
        return
    data, epochs = TrainingData(context), ablation.epochs or config.ranker.epochs
    collection, vectors = data.collection, data.vectors
    train = _read_inputs(context, collection, "train", ablation.documents)
    dev = _read_inputs(context, collection, "dev")

    def trial(row: AblationRow, seed: int) -> dict[str, Any]:
        settings = config.ranker.model_copy(update={"distances": ROWS[row], "epochs": epochs})
        if ablation.is_full_size and (settings, seed) == (config.ranker, config.seed):
            return read_json(context.input("document_model") / REPORT)["dev"]
        run = Run(seed, context.scratch)
        ranker = train_ranker(collection, vectors, train, settings, run, name=f"{row}-{seed}")
        return tune(ranker, collection, vectors, dev)[1]

    rows: dict[str, Any] = {
        row: _summary([trial(row, seed) for seed in range(ablation.seeds)]) for row in ablation.rows
    }
    protocol = (
        f"dev, from raw text, thresholds tuned there; {len(train)} training documents, "
        f"{epochs} epochs, {ablation.seeds} seeds"
    )
    context.report({"protocol": protocol, **rows})


def _summary(trials: list[dict[str, Any]]) -> dict[str, Any]:
    def spread(values: list[float]) -> dict[str, Any]:
        return {"mean": mean(values), "sd": stdev(values) if values[1:] else None, "runs": values}

    return {
        metric: {name: spread([trial[metric][name] for trial in trials]) for name in scores}
        for metric, scores in trials[0].items()
    }


@Stage(inputs="document_corpus document_model", settings="document_corpus", ends="document")
def document_evaluation(context: StageContext) -> None:
    """Resolve test from raw text, as `corefweave resolve` does, and score it."""
    gold = [document for document in context.documents() if document.split == "test"]
    raw = [Document(id=document.id, text=document.text) for document in gold]
    folder = context.input("document_model")
    state = Pipeline(folder, read_description(folder)).resolve(raw, context.scratch)
    names = name_chains(state.collection, state.chains().tolist())
    predicted = list(with_chains(state.collection, names, state.includes).values())
    write_documents(context.output / "gold.jsonl", gold)
    write_documents(context.output / "predicted.jsonl", predicted)

    report = score(gold, predicted)
    report["protocol"] |= {"corpus": context.config.document_corpus.name, "split": "test"}
    context.report(report)


def _read_inputs(
    context: StageContext, collection: Collection, split: str, most: int | None = None
) -> list[Input]:
    """Documents are in the order of a hash, so the first few are a fair sample."""
    segments, trees = read_trees(context.inputs("document_trees"))
    parsed = [
        Parsed(number, {sentence: segments[sentence] for sentence in text}, trees[tuple(text)])
        for number, text in enumerate(collection.document_sentences)
        if text and collection.documents[number].split == split
    ]
    ner = context.config.ranker.ner
    return [make_input(collection, each.document, ner, each) for each in parsed[:most]]
