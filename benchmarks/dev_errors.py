"""What each step gives on ECB+ dev, and which errors remain at `accurate`.

Run it in the folder where the workflow has built the `ecbplus` preset.
"""

from collections import Counter
from pathlib import Path

from common import show

from corefweave.config import load_config
from corefweave.crossdoc.block_linker import final_scores
from corefweave.crossdoc.cascade import blend
from corefweave.crossdoc.decisions import best_threshold, decide
from corefweave.crossdoc.mentions import Described
from corefweave.crossdoc.scorer import Scorer
from corefweave.documents import KINDS
from corefweave.saved import SavedModel
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.tables import read_table


def error_shares(bench, kind, key, response):
    """The B³ loss of `response` against `key`, in percent, by what the two mentions are."""
    subtopic = {site: block.subtopic for block in bench.blocks for site in block.sites}
    mentions = {
        site: Described(bench.collection, bench.collection.sites[site])
        for site in bench.sites_of("dev")
    }
    members = {}
    for site, mention in mentions.items():
        if mention.site.kind == kind:
            members.setdefault(key[site], []).append(site)

    def cause(one, other):
        if subtopic.get(one) != subtopic.get(other):
            return "other subtopic"
        if any(mentions[one].pronoun + mentions[other].pronoun):
            return "pronoun"
        return "same head" if mentions[one].head == mentions[other].head else "other head"

    loss = Counter()
    for chain in members.values():
        for one in chain:
            for other in chain:
                loss[cause(one, other)] += (response[one] != response[other]) / len(chain)
    return {name: 100 * value / loss.total() for name, value in loss.most_common()}


def main():
    config = load_config({"preset": "ecbplus"})
    bench = Workbench(Job("model", config, Path(), Path()))
    collection, results = bench.collection, Path("results/ecbplus")
    decisions = SavedModel(results / "model").description.decisions["accurate"]
    weights = {kind: decision.resolver_weight for kind, decision in decisions.items()}

    steps = {}
    for effort in ("fast", "accurate"):
        scorer = Scorer.load(results / f"model/scorer-{effort}.safetensors", config.scorer)
        first = bench.pairs_of("dev", read_table(results / f"scorer/pairs-{effort}.parquet"))
        steps[f"{effort} scorer"] = first
        steps[f"{effort} scorer, second round"] = scorer.second_round(
            collection, bench.blocks, first
        )
    read = read_table(results / "pair_scores/1-of-1/pairs.parquet")
    steps["resolver alone on what it reads"] = blend(first, read, dict.fromkeys(KINDS, 1))
    steps["scorer and resolver"] = blend(first, read, weights)
    steps["all"] = final_scores(collection, bench.blocks, scorer, first, read, weights)
    for name, pairs in steps.items():
        trials = {
            kind: best_threshold(collection, bench.sites_of("dev"), pairs, kind, "average_link", 0)
            for kind in KINDS
        }
        show(name, {kind: trial.conll for kind, trial in trials.items()})

    gold, predicted = collection.gold_chains(), decide(collection, steps["all"], decisions)
    for kind in KINDS:
        show(f"{kind}, missed links", error_shares(bench, kind, gold, predicted))
        show(f"{kind}, false links", error_shares(bench, kind, predicted, gold))


if __name__ == "__main__":
    main()
