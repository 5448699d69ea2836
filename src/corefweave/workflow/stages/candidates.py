"""Choose the pairs that the resolver reads: by the cheap scorer's doubt, or by lemmas."""

from collections import Counter
from math import comb

from corefweave.components.pairs.cascade import select_candidates
from corefweave.components.pairs.heuristics import learn_synonyms, lemma_pairs
from corefweave.components.pairs.table import are_linked, join_pairs
from corefweave.scoring.metrics import ratio
from corefweave.storage.files import write_json
from corefweave.storage.tables import CANDIDATES, PAIRS, read_table, write_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    data = TrainingData(context)
    collection = data.collection
    if context.config.uses_scorer("accurate"):
        synonyms, pairs = [], read_table(context.input("scorer") / "pairs-accurate.parquet")
    else:
        synonyms = learn_synonyms(collection, data.mentions_of("train"))
        leaks = context.config.candidates.filter == "oracle"
        for_dev = learn_synonyms(collection, data.mentions_of("dev")) if leaks else synonyms
        pairs = join_pairs(
            lemma_pairs(collection, data.blocks_of(split), own)
            for split, own in (("train", synonyms), ("dev", for_dev))
        )
    candidates = select_candidates(collection, pairs, context.config.candidates)
    write_json(context.output / "synonyms.json", synonyms)
    write_table(context.output / "pairs.parquet", pairs, PAIRS)
    write_table(context.output / "candidates.parquet", candidates, CANDIDATES)

    gold = collection.gold_chains()
    links = sum(
        comb(size, 2)
        for size in Counter(gold[mention] for mention in data.mentions_of("dev")).values()
    )
    kept, read = data.pairs_of("dev", pairs), data.pairs_of("dev", candidates)
    report = {
        "pairs_kept": len(kept),
        "links_kept": 100
        * ratio(are_linked(collection, kept[["first", "second"]].to_numpy()).sum(), links),
        "pairs_read": len(read),
        "sentence_pairs_read": len(read.drop_duplicates(["early", "late"])),
    }
    context.report({"dev": report})
