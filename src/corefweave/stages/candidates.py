"""Choose the pairs that the resolver reads: by the cheap scorer's doubt, or by lemmas."""

from collections import Counter
from math import comb

from corefweave.crossdoc.cascade import select_candidates
from corefweave.crossdoc.heuristics import learn_synonyms, lemma_pairs
from corefweave.crossdoc.pairs import are_linked, join_pairs
from corefweave.scoring.metrics import ratio
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.storage import write_json
from corefweave.tables import CANDIDATES, PAIRS, read_table, write_table


def build(job: Job) -> None:
    bench = Workbench(job)
    collection = bench.collection
    if job.config.uses_scorer("accurate"):
        synonyms, pairs = [], read_table(job.input("scorer") / "pairs-accurate.parquet")
    else:
        synonyms = learn_synonyms(collection, bench.sites_of("train"))
        leaks = job.config.candidates.filter == "oracle"
        for_dev = learn_synonyms(collection, bench.sites_of("dev")) if leaks else synonyms
        pairs = join_pairs(
            lemma_pairs(collection, bench.blocks_of(split), own)
            for split, own in (("train", synonyms), ("dev", for_dev))
        )
    candidates = select_candidates(collection, pairs, job.config.candidates)
    write_json(job.output / "synonyms.json", synonyms)
    write_table(job.output / "pairs.parquet", pairs, PAIRS)
    write_table(job.output / "candidates.parquet", candidates, CANDIDATES)

    gold = collection.gold_chains()
    links = sum(
        comb(size, 2) for size in Counter(gold[site] for site in bench.sites_of("dev")).values()
    )
    kept, read = bench.pairs_of("dev", pairs), bench.pairs_of("dev", candidates)
    report = {
        "pairs_kept": len(kept),
        "links_kept": 100
        * ratio(are_linked(collection, kept[["first", "second"]].to_numpy()).sum(), links),
        "pairs_read": len(read),
        "sentence_pairs_read": len(read.drop_duplicates(["early", "late"])),
    }
    job.report({"dev": report})
