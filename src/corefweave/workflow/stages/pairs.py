"""Training the detector, the pair scorers, the joiner and the resolver."""

from collections import Counter
from math import comb

import numpy as np
import pandas as pd

from corefweave.components.joining.training import train_joiner
from corefweave.components.linking.table import are_linked, join_pairs
from corefweave.components.mentions.detector import Detector
from corefweave.components.mentions.training import sentences_of, train_detector
from corefweave.components.pairs.heuristics import learn_synonyms, lemma_pairs
from corefweave.components.pairs.scorer import Scorer
from corefweave.components.pairs.training import (
    Sample,
    make_samples,
    out_of_fold,
    train_scorer,
)
from corefweave.components.resolver.cascade import select_candidates
from corefweave.components.resolver.network import Discourse, Resolvers, kind_groups
from corefweave.components.resolver.training import train_resolver
from corefweave.components.subtopics.grouping import cut_into_blocks
from corefweave.discourse.units import Units
from corefweave.documents import KINDS
from corefweave.encoders.vectors import Vectors
from corefweave.nn.weights import save_weights
from corefweave.scoring.metrics import ratio, score_mentions
from corefweave.storage.files import write_json
from corefweave.storage.tables import CANDIDATES, PAIRS, read_table, write_table
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage
from corefweave.workflow.training_data import TrainingData, stored_subtopics, stored_vectors
from corefweave.workflow.tree_files import read_trees


@Stage(
    inputs="corpus fast_vectors vectors", settings="detector fast_encoder discourse_encoder seed"
)
def detector(context: StageContext) -> None:
    """Train the mention detector, and score it on dev's fully annotated sentences."""
    data, settings = TrainingData(context), context.config.detector
    collection, vectors = data.collection, data.fast_vectors
    detector = train_detector(collection, vectors, data.vectors, settings, data.run)
    save_weights(detector, context.output / "detector.safetensors")

    found = detector.detect(collection, vectors, sentences_of(collection, "dev", annotated=True))
    gold = [collection.mentions[mention] for mention in data.mentions_of("dev")]
    detected = [(number, mention) for number, inside in enumerate(found) for mention in inside]
    scores = {
        kind: score_mentions(
            {(mention.document, *mention.span) for mention in gold if mention.kind == kind},
            {(n, m.start, m.end) for n, m in detected if m.kind == kind},
        )
        for kind in KINDS
    }
    context.report({"dev": scores})


@Stage(
    inputs="corpus subtopics fast_vectors vectors",
    settings="scorer fast_encoder discourse_encoder seed",
    mem_mb=8000,
)
def scorer(context: StageContext) -> None:
    """Train a cheap scorer for each effort, and give every train and dev pair a first score."""
    data, settings = TrainingData(context), context.config.scorer
    collection, blocks = data.collection, data.blocks_of("train")
    fast = data.fast_vectors
    for effort, encodings in (("fast", [fast]), ("accurate", [fast, data.vectors])):
        name = f"scorer-{effort}"
        samples = make_samples(collection, blocks, encodings)
        path = context.output / f"{name}.safetensors"
        if "scorer" in context.config.reuse:
            scorer = Scorer.load(path)
        else:
            scorer = train_scorer(samples, settings, data.run, name=name)
            scorer.save(path)
        train = out_of_fold(samples, scorer)
        dev = scorer.first_round(collection, data.blocks_of("dev"), encodings)
        write_table(context.output / f"pairs-{effort}.parquet", join_pairs([*train, dev]), PAIRS)


@Stage(
    inputs="corpus subtopics fast_vectors detector",
    settings="adapt_scorer scorer detector subtopics fast_encoder seed",
    mem_mb=8000,
)
def adapted_scorer(context: StageContext) -> None:
    """Train the fast scorer anew, with the gold mentions also set among those that are detected.

    Where few sentences are annotated, a mention in raw text has many more rivals than it had in
    training, and the scorer's features shift with them.
    """
    data, settings = TrainingData(context), context.config.scorer
    vectors = data.fast_vectors
    alone = make_samples(data.collection, data.blocks_of("train"), [vectors])
    crowded = _among_detected(data, vectors)
    scorer = train_scorer(alone + crowded, settings, data.run, name="scorer-fast")
    scorer.save(context.output / "scorer-fast.safetensors")

    train = out_of_fold(alone + crowded, scorer)[: len(alone)]
    dev = scorer.first_round(data.collection, data.blocks_of("dev"), [vectors])
    write_table(context.output / "pairs-fast.parquet", join_pairs([*train, dev]), PAIRS)
    context.report({"blocks": {"gold_alone": len(alone), "among_detected": len(crowded)}})


def _among_detected(data: TrainingData, vectors: Vectors) -> list[Sample]:
    """The train blocks that have both gold mentions and, in other sentences, detected ones."""
    gold, context, config = data.collection, data.context, data.context.config
    detector = Detector.load(context.input("detector"), config.detector, config.fast_encoder)
    found = detector.detect(gold, vectors, sentences_of(gold, "train", annotated=False))
    mixed = Collection(
        document.model_copy(update={"mentions": (*(document.mentions or ()), *detected)})
        for document, detected in zip(gold.documents, found, strict=True)
    )
    subtopics = stored_subtopics(context, mixed, "subtopics")
    is_gold = np.array([chain is not None for chain in mixed.gold_chains()])
    blocks = [
        block
        for block in cut_into_blocks(mixed, subtopics, config.subtopics)
        if 0 < is_gold[block.mentions].mean() < 1
    ]
    return make_samples(mixed, blocks, [stored_vectors(context, mixed, "fast_vectors")])


@Stage(inputs="corpus subtopics fast_vectors", settings="joiner fast_encoder seed")
def joiner(context: StageContext) -> None:
    """Train the model that joins chains where a subtopic is too large for one block."""
    data, settings = TrainingData(context), context.config.joiner
    blocks = data.blocks_of("train")
    joiner = train_joiner(data.collection, data.fast_vectors, blocks, settings, data.run)
    save_weights(joiner, context.output / "joiner.safetensors")


@Stage(inputs="corpus subtopics scorer", settings="candidates", light=True)
def candidates(context: StageContext) -> None:
    """Choose the pairs that the resolver reads: by the cheap scorer's doubt, or by lemmas."""
    data = TrainingData(context)
    collection = data.collection
    if context.config.uses_scorer("accurate"):
        synonyms, pairs = [], read_table(context.input("scorer") / "pairs-accurate.parquet")
    else:
        synonyms = learn_synonyms(collection, data.mentions_of("train"))
        leaks = context.config.candidates.filter == "oracle"
        for_dev = learn_synonyms(collection, data.mentions_of("dev")) if leaks else synonyms
        pairs = join_pairs(
            lemma_pairs(collection, data.blocks_of(split), known)
            for split, known in (("train", synonyms), ("dev", for_dev))
        )
    candidates = select_candidates(collection, pairs, context.config.candidates)
    write_json(context.output / "synonyms.json", synonyms)
    write_table(context.output / "pairs.parquet", pairs, PAIRS)
    write_table(context.output / "candidates.parquet", candidates, CANDIDATES)

    gold = collection.gold_chains()
    sizes = Counter(gold[mention] for mention in data.mentions_of("dev"))
    links = sum(comb(size, 2) for size in sizes.values())
    kept, read = data.pairs_of("dev", pairs), data.pairs_of("dev", candidates)
    linked = are_linked(collection, kept[["first", "second"]].to_numpy())
    report = {
        "pairs_kept": len(kept),
        "links_kept": 100 * ratio(linked.sum(), links),
        "pairs_read": len(read),
        "sentence_pairs_read": len(read.drop_duplicates(["early", "late"])),
    }
    context.report({"dev": report})


@Stage(
    inputs="corpus vectors bridges trees",
    settings="resolver discourse_encoder seed",
    only_if={"trees": "resolver.tree"},
    mem_mb=8000,
    minutes=240,
)
def resolver(context: StageContext) -> None:
    """Train the discourse resolver on the train split's candidates."""
    data, settings = TrainingData(context), context.config.resolver
    discourse, candidates = _load_discourse(data, "train")
    for name in kind_groups(settings):
        resolver = train_resolver(discourse, candidates, settings, data.run, name=name)
        save_weights(resolver, context.output / f"{name}.safetensors")
    context.report({"training_texts": candidates.text.nunique(), "training_pairs": len(candidates)})


def _load_discourse(data: TrainingData, split: str) -> tuple[Discourse, pd.DataFrame]:
    """What the resolver reads, and one split's candidates with their texts."""
    context = data.context
    segments, trees = read_trees(context.inputs("trees")) if context.reads("trees") else ({}, {})
    units = Units(data.vectors, segments)
    candidates = read_table(context.input("bridges") / "texts.parquet")
    return Discourse(data.collection, data.vectors, units, trees), data.pairs_of(split, candidates)


@Stage(
    inputs="corpus vectors bridges trees resolver",
    settings="resolver discourse_encoder shards",
    only_if={"trees": "resolver.tree"},
)
def pair_scores(context: StageContext) -> None:
    """Score the dev split's candidates with the resolver, for tuning."""
    discourse, candidates = _load_discourse(TrainingData(context), "dev")
    candidates = candidates[candidates.block.isin(context.share(sorted(set(candidates.block))))]
    vectors, settings = discourse.vectors, context.config.resolver
    resolvers = Resolvers(context.input("resolver"), settings, vectors.settings, vectors.width)
    write_table(context.output / "pairs.parquet", resolvers.read(discourse, candidates), PAIRS)
