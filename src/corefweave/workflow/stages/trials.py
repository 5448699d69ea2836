"""The stages of the `experiments` target. Only an Experiment has the setting `held_out`."""

from collections.abc import Container
from functools import partial

import pandas as pd

from corefweave.components.linking.table import join_pairs
from corefweave.components.pairs.block_linker import BlockLinker, PairModels, final_scores
from corefweave.components.pairs.decisions import Decision, decide, tune
from corefweave.components.pairs.heuristics import learn_synonyms, same_lemma_chains
from corefweave.components.pairs.scorer import Scorer
from corefweave.components.subtopics.grouping import cut_into_blocks, group_documents
from corefweave.corpora.loading import load
from corefweave.documents import Document
from corefweave.encoders.vectors import Vectors
from corefweave.errors import CorefweaveError
from corefweave.formats.jsonl import write_documents
from corefweave.storage.files import read_json, write_json
from corefweave.storage.progress import progress
from corefweave.storage.tables import PAIRS, SUBTOPICS, read_shards, read_table, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.experiments.outcomes import chain_scores, pair_precision, smoothness
from corefweave.workflow.experiments.settings import held_out_of
from corefweave.workflow.graph import Stage
from corefweave.workflow.training_data import TrainingData, stored_subtopics


@Stage(
    inputs="corpus subtopics scorer candidates pair_scores",
    settings="clustering scorer candidates",
    mem_mb=8000,
    minutes=240,
)
def tuning(context: StageContext) -> None:
    """Tune the resolver alone, and the full system, and score both on dev."""
    data, config = TrainingData(context), context.config
    collection, mentions = data.collection, data.mentions_of("dev")
    read = read_shards(context.inputs("pair_scores"), "pairs.parquet")
    systems = {"resolver": (lambda weights: read, [1.0])}
    if config.uses_scorer("accurate"):
        scorer = Scorer.load(context.input("scorer") / "scorer-accurate.safetensors")
        pairs = data.pairs_of("dev", read_table(context.input("candidates") / "pairs.parquet"))
        blended = partial(final_scores, collection, data.blocks, scorer, pairs, read)
        systems["full"] = blended, config.clustering.resolver_weights

    decisions, scores = {}, {}
    for system, (pairs_at, weights) in systems.items():
        best, _ = tune(collection, mentions, pairs_at, weights, config.clustering.methods, None)
        chosen = {kind: trial.decision for kind, trial in best.items()}
        final = pairs_at({kind: decision.resolver_weight for kind, decision in chosen.items()})
        chains = decide(collection, final, chosen)
        scores[system] = chain_scores(collection, mentions, chains)
        decisions[system] = {kind: chosen[kind].model_dump() for kind in scores[system]}
    write_json(context.output / "decisions.json", decisions)
    context.report({"systems": scores, "pair_precision": pair_precision(collection, read)})


@Stage(settings="held_out", light=True)
def held_out(context: StageContext) -> None:
    """Write the documents to be scored, their subtopics, and the lemma baseline."""
    settings = held_out_of(context.config)
    documents = load(settings.corpus.name, "corpus", context.config.data_dir, settings.corpus.path)
    collection = Collection(d for d in documents if d.split == settings.split)
    if settings.sample:  # the first by the digest of their text
        gold = pd.Series([getattr(d, "subtopic", "") for d in collection.documents])
        kept = gold.groupby(gold).head(settings.sample).index
        collection = Collection(collection.documents[number] for number in kept)
    write_documents(context.output / "documents.jsonl", collection.documents)

    subtopics = group_documents(collection, settings.subtopics, settings.seed)
    subtopic_of = {d.id: label for d, label in zip(collection.documents, subtopics, strict=True)}
    write_table(context.output / "subtopics.parquet", list(subtopic_of.items()), SUBTOPICS)
    chains, mentions = same_lemma_chains(collection, subtopics), range(len(collection.mentions))
    context.report({"systems": {"lemma": chain_scores(collection, mentions, chains)}})


@Stage(
    inputs="held_out held_out_vectors coherence detector scorer candidates parser resolver tuning",
    settings="held_out fast_encoder discourse_encoder coherence matrices bridges parser detector "
    "scorer candidates resolver",
    only_if={
        "coherence": "bridges.use_coherence",
        "detector": "bridges.without",
        "parser": "resolver.tree",
    },
    ends="experiments",
    mem_mb=8000,
    minutes=240,
)
def trial(context: StageContext) -> None:
    """Read the held-out documents once, and score the resolver alone and the full system."""
    config = context.config
    decisions = {
        system: {kind: Decision(**decision) for kind, decision in stored.items()}
        for system, stored in read_json(context.input("tuning") / "decisions.json").items()
    }
    documents = context.documents()
    collection = Collection(_with_kinds(d, decisions["resolver"]) for d in documents)
    mentions = range(len(collection.mentions))
    subtopics = stored_subtopics(context, collection, "held_out")
    blocks = cut_into_blocks(collection, subtopics, held_out_of(config).subtopics)
    blocks = [block for block in blocks if len(block.mentions) > 1]

    synonyms = read_json(context.input("candidates") / "synonyms.json")
    if config.candidates.filter == "oracle":
        synonyms = learn_synonyms(collection, mentions)
    model = context.scratch / "model"
    model.mkdir(parents=True, exist_ok=True)
    context.copy_weights(model)
    encodings = [
        Vectors(collection, encoder, context.scratch, context.input("held_out_vectors"))
        for encoder in config.encoders("accurate")
    ]
    models = PairModels(model, config, "accurate", synonyms)
    linker = BlockLinker(models, collection, encodings)
    scored = [linker.score(block) for block in progress(blocks, "Scoring blocks")]
    if all(each.read is None for each in scored):
        raise CorefweaveError("The resolver has no pair to read. Lower candidates.floor.")
    read = join_pairs(each.read for each in scored if each.read is not None)
    write_table(context.output / "pairs.parquet", read, PAIRS)

    final = {"resolver": read}
    if models.scorer:
        weights = {kind: decision.resolver_weight for kind, decision in decisions["full"].items()}
        pairs = join_pairs(each.pairs for each in scored)
        final["full"] = final_scores(collection, blocks, models.scorer, pairs, read, weights)
    chains = {name: decide(collection, table, decisions[name]) for name, table in final.items()}
    systems = {name: chain_scores(collection, mentions, found) for name, found in chains.items()}
    precision, likeness = (
        pair_precision(collection, read),
        smoothness(collection, encodings[-1], read),
    )
    context.report({"systems": systems, "pair_precision": precision, "smoothness": likeness})


def _with_kinds(document: Document, kinds: Container[str]) -> Document:
    """Without the mentions of a kind that the model was not trained on."""
    mentions = tuple(mention for mention in document.mentions or () if mention.kind in kinds)
    return document.model_copy(update={"mentions": mentions})
