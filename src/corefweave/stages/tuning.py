"""For an experiment: tune the resolver alone, and the full system, and score both on dev."""

from functools import partial

from corefweave.crossdoc.block_linker import final_scores
from corefweave.crossdoc.decisions import decide, tune
from corefweave.crossdoc.scorer import Scorer
from corefweave.experiments.outcomes import chain_scores, pair_precision
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.storage import write_json
from corefweave.tables import read_shards, read_table


def build(job: Job) -> None:
    bench, config = Workbench(job), job.config
    collection, sites = bench.collection, bench.sites_of("dev")
    read = read_shards(job.inputs("pair_scores"), "pairs.parquet")
    systems = {"resolver": (lambda weights: read, [1.0])}
    if config.uses_scorer("accurate"):
        scorer = Scorer.load(job.input("scorer") / "scorer-accurate.safetensors", config.scorer)
        pairs = bench.pairs_of("dev", read_table(job.input("candidates") / "pairs.parquet"))
        blended = partial(final_scores, collection, bench.blocks, scorer, pairs, read)
        systems["full"] = blended, config.clustering.resolver_weights

    decisions, scores = {}, {}
    for system, (pairs_at, weights) in systems.items():
        best, _ = tune(collection, sites, pairs_at, weights, config.clustering.methods, None)
        chosen = {kind: trial.decision for kind, trial in best.items()}
        final = pairs_at({kind: decision.resolver_weight for kind, decision in chosen.items()})
        chains = decide(collection, final, chosen)
        scores[system] = chain_scores(collection, sites, chains)
        decisions[system] = {kind: chosen[kind].model_dump() for kind in scores[system]}
    write_json(job.output / "decisions.json", decisions)
    job.report({"systems": scores, "pair_precision": pair_precision(collection, read)})
