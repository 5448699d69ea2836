"""Time `corefweave resolve` on ECB+ test, from a cold cache, against the paper's recipe.

The recipe is one roberta-base pass over the bridged text of each mention pair in a gold subtopic.
It is timed on a sample, in length-sorted batches, and charged nothing for loading, for choosing
bridges or for parsing. Random sentences of the subtopic stand in for its bridges.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import torch
from common import conll, options, show, split_of

from corefweave import read_documents, write_documents
from corefweave.crossdoc.heuristics import learn_synonyms, lemma_pairs
from corefweave.subtopics import make_blocks, number_in_order
from corefweave.text.collection import Collection
from corefweave.text.encoder import Encoder

SAMPLE = 128
BRIDGE_SENTENCES = {"event": 2, "entity": 1}


def gold_blocks(documents):
    collection = Collection(documents)
    subtopics = number_in_order([document.subtopic for document in collection.documents])
    return collection, make_blocks(collection, subtopics, len(collection.sentences) * 100)


def recipe_seconds(encoder, collection, pairs):
    rng, texts = random.Random(0), []
    for block, first, second in rng.sample(pairs, SAMPLE):
        one, other = collection.sites[first], collection.sites[second]
        size = BRIDGE_SENTENCES[one.kind] if one.document != other.document else 0
        text = dict.fromkeys([one.sentence, *rng.sample(block.sentences, size), other.sentence])
        texts.append([collection.sentences[sentence].words for sentence in text])
    ids = [tokens.ids for tokens in encoder.tokenize(texts)]
    with torch.no_grad():
        encoder(ids[:8], [encoder.depth])  # warm-up
        started = time.perf_counter()
        encoder(ids, [encoder.depth])
    return (time.perf_counter() - started) / SAMPLE * len(pairs)


def run_product(documents, effort, model):
    """The whole process: its seconds, its peak memory in MB, and its output."""
    with tempfile.TemporaryDirectory() as scratch:
        write_documents(Path(scratch, "in.jsonl"), documents)
        command = [sys.executable, "-m", "corefweave", "resolve", "in.jsonl", "-o", "out"]
        command += ["--effort", effort, *(["--model", model.resolve()] if model else [])]
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=scratch, env={**os.environ, "COREFWEAVE_CACHE": scratch}
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"resolve --effort {effort} failed")
        peak = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        return seconds, peak, read_documents(Path(scratch, "out/documents.jsonl"))


def main():
    arguments = options(__doc__)
    test = split_of("ecbplus", "test", arguments.data_dir)
    # First, because a child's peak memory starts from its parent's.
    runs = {effort: run_product(test, effort, arguments.model) for effort in arguments.effort}

    collection, blocks = gold_blocks(test)
    synonyms = learn_synonyms(*gold_blocks(split_of("ecbplus", "train", arguments.data_dir)))
    kept = lemma_pairs(collection, blocks, synonyms)[["block", "first", "second"]].to_numpy()
    pair_lists = {
        "every_pair": [
            (block, first, second)
            for block in blocks
            for first, second in combinations(block.sites, 2)
            if collection.sites[first].kind == collection.sites[second].kind
        ],
        "lemma_pairs": [(blocks[block], first, second) for block, first, second in kept],
    }
    encoder, baselines = Encoder("FacebookAI/roberta-base"), {}
    for name, pairs in pair_lists.items():
        baselines[name] = recipe_seconds(encoder, collection, pairs)
        show(name, {"pairs": len(pairs), "seconds": baselines[name]})
    for effort, (seconds, peak, resolved) in runs.items():
        ratios = {f"times_{name}": baseline / seconds for name, baseline in baselines.items()}
        show(effort, {"seconds": seconds, "peak_mb": peak, **ratios, **conll(test, resolved)})


if __name__ == "__main__":
    main()
