"""The `resolve` target: a model's components over a user's collection, in shards where they can."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from corefweave.components.base import Runtime
from corefweave.components.state import State
from corefweave.documents import Document
from corefweave.formats.inputs import InputReader
from corefweave.formats.jsonl import read_documents, write_documents
from corefweave.model.description import read_description
from corefweave.model.known_answer import check_known_answer
from corefweave.model.pipeline import Phases, Pipeline, component_names, phases
from corefweave.model.shipped import find_model, model_name
from corefweave.results.concluding import conclude
from corefweave.results.growing.growth import growth_key
from corefweave.results.resolution import Resolution
from corefweave.results.result import Request
from corefweave.results.saved import Options, SavedResult
from corefweave.storage.files import read_json
from corefweave.storage.progress import log
from corefweave.storage.spill import Spill
from corefweave.storage.tables import read_table
from corefweave.text.collection import Collection
from corefweave.text.screening import report_unread
from corefweave.workflow.context import REPORT, StageContext
from corefweave.workflow.graph import Stage, results_folder
from corefweave.workflow.state_files import (
    read_attributes,
    read_state,
    read_states,
    write_attributes,
    write_state,
)

BUCKETS = 1024  # files that the documents are dealt into, and so the most shards that get work


@Stage(settings="resolve", gpu=0, minutes=60)
def input_documents(context: StageContext) -> None:
    """Read a user's collection, and group it so that shards can work apart."""
    settings = context.config.resolve
    reader = InputReader(
        settings.text_column, settings.id_column, settings.encoding, settings.date_column
    )
    documents = reader.read(settings.inputs)
    model = _load(context, _phases(context).grouping)
    state = State(Collection(documents, model.language))
    if not settings.read_all:
        state = state.screened()
        report_unread(state.collection, {document.id for document in documents})
    state = model.run(state, _runtime(context, model))
    numbers = {document.id: n for n, document in enumerate(state.collection.documents)}
    documents = [state.collection.documents[numbers[document.id]] for document in documents]
    attributes = {
        name: [values[numbers[document.id]] for document in documents]
        for name, values in state.document_attributes.items()
    }
    write_attributes(context.output / "groups.parquet", [d.id for d in documents], attributes)

    buckets: dict[int, list[Document]] = {}
    for document, group in zip(
        documents, attributes.get("group", range(len(numbers))), strict=True
    ):
        buckets.setdefault(group % BUCKETS, []).append(document)
    for number, bucket in buckets.items():
        write_documents(context.output / f"{number}.jsonl", bucket)
    context.report({"documents": len(documents), "skipped": reader.skipped})


@Stage(inputs="input_documents", settings="resolve shards", minutes=240)
def input_vectors(context: StageContext) -> None:
    """Encode a shard of the user's collection, and run the components that read one document."""
    model, source = _load(context), context.input("input_documents")
    check_known_answer(model)
    paths = context.share(sorted(source.glob("*.jsonl")))
    state = State.start((d for path in paths for d in read_documents(path)), model.language)
    groups = read_attributes(source / "groups.parquet", state.collection, Spill(context.scratch))
    state = state.add(documents=groups)
    runtime = _runtime(context, model)
    state = model.run(state, runtime, _phases(context).documents)
    for encoder in model.encoders:
        runtime.vectors(state.collection, encoder)
    write_state(context.output, state)
    if model.encoders:  # a reader's vectors are in the state
        context.keep_vectors()


@Stage(inputs="input_documents input_vectors", settings="resolve", gpu=0, mem_mb=8000, minutes=120)
def input_collection(context: StageContext) -> None:
    """Run any components that must see the whole collection before its groups are linked."""
    if not (names := _phases(context).collection):
        return
    model, shards = _load(context, names), context.inputs("input_vectors")
    state = read_states(
        shards, _ids(context.input("input_documents")), model.language, context.scratch
    )
    state, shard_of = model.run(state, _runtime(context, model, *shards)), dict[str, int]()
    documents = {document.id: document for document in state.collection.documents}
    for shard, ids in enumerate(map(_ids, shards)):
        write_state(context.output / str(shard), state.with_documents(documents[n] for n in ids))
        shard_of |= dict.fromkeys(ids, shard)
    places = np.fromiter((shard_of[key[0]] for key in state.collection.mention_keys()), int)
    between = state.links[places[state.links["first"]] != places[state.links["second"]]]
    includes = [(a, b) for a, b in state.includes if places[a] != places[b]]
    write_state(context.output / "between", State(state.collection, between, includes))


@Stage(inputs="input_vectors input_collection", settings="resolve shards", minutes=240)
def input_links(context: StageContext) -> None:
    """Run the components that link within a shard's groups."""
    model, vectors = _load(context, _phases(context).groups), context.inputs("input_vectors")
    source = vectors[context.shard]
    if _phases(context).collection:
        source = context.input("input_collection") / str(context.shard)
    runtime = _runtime(context, model, vectors[context.shard])
    state = read_state(source, model.language, context.scratch)
    write_state(context.output, model.run(state, runtime))


@Stage(
    inputs="input_documents input_vectors input_collection input_links",
    settings="resolve",
    ends="resolve",
    gpu=0,
    mem_mb=8000,
    minutes=120,
)
def resolve(context: StageContext) -> None:
    """Gather the shards, run the last components, and write what `corefweave resolve` writes."""
    model, source = _load(context, _phases(context).rest), context.input("input_documents")
    shards, ids = context.inputs("input_links"), _ids(source)
    if _phases(context).collection:
        shards.append(context.input("input_collection") / "between")
    state = read_states(shards, ids, model.language, context.scratch)
    state = model.run(state, _runtime(context, model, *context.inputs("input_vectors")))
    previous = results_folder(context.config) / "resolve"
    settings = context.config.resolve
    options = Options(
        model=model_name(settings.model),
        effort=model.effort,
        threshold=settings.threshold,
        read_all=settings.read_all,
        date_column=settings.date_column,
    )
    request = Request(
        options, SavedResult(previous).earlier(), model_key=growth_key(model, len(ids))
    )
    Resolution(conclude(state, ids, model.scope, request)).save(context.output)
    for place in read_json(source / REPORT)["skipped"]:
        log.warning("Skipped as broken or empty: %s.", place)
    log.info("Resolved %d documents. Open %s.", len(ids), previous / "index.html")


def _ids(folder: Path) -> list[str]:
    return read_table(folder / "groups.parquet", ["document"]).document.tolist()


def _phases(context: StageContext) -> Phases:
    settings = context.config.resolve
    description = read_description(find_model(settings.model, settings.lang))
    return phases(component_names(description, settings.scope or description.scope))


def _load(context: StageContext, only: Sequence[str] | None = None) -> Pipeline:
    settings = context.config.resolve
    folder = find_model(settings.model, settings.lang)
    return Pipeline(folder, read_description(folder), settings.effort, settings.scope, only)


def _runtime(context: StageContext, model: Pipeline, *vectors: Path) -> Runtime:
    scratch = context.scratch
    return model.runtime([scratch, *vectors], scratch / "links", context.config.resolve.threshold)
