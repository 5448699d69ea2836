"""For an experiment: read its documents once, and score the resolver alone and the full system."""

from collections.abc import Container

from corefweave.components.pairs.block_linker import BlockLinker, final_scores
from corefweave.components.pairs.decisions import Decision, decide
from corefweave.components.pairs.description import Description
from corefweave.components.pairs.heuristics import learn_synonyms
from corefweave.components.pairs.table import join_pairs
from corefweave.components.subtopics.grouping import cut_into_blocks
from corefweave.documents import Document
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.formats.jsonl import read_documents
from corefweave.storage.files import FORMAT_VERSION, read_json
from corefweave.storage.progress import progress
from corefweave.storage.tables import PAIRS, read_table, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.experiments.outcomes import chain_scores, pair_precision, smoothness
from corefweave.workflow.experiments.settings import held_out_of


def build(context: StageContext) -> None:
    config = context.config
    decisions = {
        system: {kind: Decision(**decision) for kind, decision in own.items()}
        for system, own in read_json(context.input("tuning") / "decisions.json").items()
    }
    documents = read_documents(context.input("held_out") / "documents.jsonl")
    collection = Collection(_with_kinds(d, decisions["resolver"]) for d in documents)
    mentions = range(len(collection.mentions))
    subtopic_of = dict(read_table(context.input("held_out") / "subtopics.parquet").to_numpy())
    subtopics = [subtopic_of[document.id] for document in collection.documents]
    blocks = cut_into_blocks(collection, subtopics, held_out_of(config).subtopics)
    blocks = [block for block in blocks if len(block.mentions) > 1]

    synonyms = read_json(context.input("candidates") / "synonyms.json")
    if config.candidates.filter == "oracle":
        synonyms = learn_synonyms(collection, mentions)
    description = Description(
        format_version=FORMAT_VERSION, settings=config, decisions={}, synonyms=synonyms
    )
    model = context.scratch / "model"
    model.mkdir(parents=True, exist_ok=True)
    context.copy_weights(model)
    encodings = [
        Vectors(collection, encoder, context.scratch, context.input("held_out_vectors"))
        for encoder in config.encoders("accurate")
    ]
    linker = BlockLinker(model, description, "accurate", collection, encodings)
    scored = [linker.score(block) for block in progress(blocks, "Scoring blocks")]
    if all(own.read is None for own in scored):
        raise CorefweaveError("The resolver has no pair to read. Lower candidates.floor.")
    read = join_pairs(own.read for own in scored if own.read is not None)
    write_table(context.output / "pairs.parquet", read, PAIRS)

    final = {"resolver": read}
    if linker.scorer:
        weights = {kind: own.resolver_weight for kind, own in decisions["full"].items()}
        pairs = join_pairs(own.pairs for own in scored)
        final["full"] = final_scores(collection, blocks, linker.scorer, pairs, read, weights)
    chains = {name: decide(collection, own, decisions[name]) for name, own in final.items()}
    context.report(
        {
            "systems": {
                name: chain_scores(collection, mentions, own) for name, own in chains.items()
            },
            "pair_precision": pair_precision(collection, read),
            "smoothness": smoothness(collection, encodings[-1], read),
        }
    )


def _with_kinds(document: Document, kinds: Container[str]) -> Document:
    """Without the mentions of a kind that the model was not trained on."""
    mentions = tuple(mention for mention in document.mentions or () if mention.kind in kinds)
    return document.model_copy(update={"mentions": mentions})
