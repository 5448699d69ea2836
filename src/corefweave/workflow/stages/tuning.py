"""For an experiment: tune the resolver alone, and the full system, and score both on dev."""

from functools import partial

from corefweave.components.pairs.block_linker import final_scores
from corefweave.components.pairs.decisions import decide, tune
from corefweave.components.pairs.scorer import Scorer
from corefweave.storage.files import write_json
from corefweave.storage.tables import read_shards, read_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.experiments.outcomes import chain_scores, pair_precision
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data, config = TrainingData(context), context.config
    collection, mentions = data.collection, data.mentions_of("dev")
    read = read_shards(context.inputs("pair_scores"), "pairs.parquet")
    systems = {"resolver": (lambda weights: read, [1.0])}
    if config.uses_scorer("accurate"):
        scorer = Scorer.load(context.input("scorer") / "scorer-accurate.safetensors", config.scorer)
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
