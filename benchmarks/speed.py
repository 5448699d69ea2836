"""Time `corefweave resolve` on ECB+ test, from a cold cache, against the paper's recipe.

The recipe is one roberta-base pass over the bridged text of each mention pair in a gold subtopic.
It is timed on a sample, in length-sorted batches and at the product's own precision, and charged
nothing for loading, for choosing bridges or for parsing. Random sentences of the subtopic stand in
for its bridges.
"""

import random
import time
from itertools import combinations

import torch
from common import conll, options, run_product, show, split_of

from corefweave.components.pairs.heuristics import learn_synonyms, lemma_pairs
from corefweave.components.subtopics.grouping import make_blocks, number_in_order
from corefweave.encoders.torch_backend import Encoder
from corefweave.nn.devices import encoder_precision, length_batches, pad
from corefweave.text.collection import Collection

SAMPLE = 128
BRIDGE_SENTENCES = {"event": 2, "entity": 1}


def gold_blocks(documents):
    collection = Collection(documents)
    subtopics = number_in_order([document.subtopic for document in collection.documents])
    return collection, make_blocks(collection, subtopics, len(collection.sentences) * 100)


def recipe_seconds(encoder, collection, pairs):
    rng, texts = random.Random(0), []
    for block, first, second in rng.sample(pairs, SAMPLE):
        one, other = collection.mentions[first], collection.mentions[second]
        size = BRIDGE_SENTENCES[one.kind] if one.document != other.document else 0
        text = dict.fromkeys([one.sentence, *rng.sample(block.sentences, size), other.sentence])
        texts.append([collection.sentences[sentence].words for sentence in text])
    ids = [tokens.ids for tokens in encoder.tokenize(texts)]
    batches = [pad([ids[index] for index in batch]) for batch in length_batches([*map(len, ids)])]
    with torch.no_grad(), encoder_precision():
        encoder.model(*batches[0])  # warm-up
        started = time.perf_counter()
        for batch in batches:
            encoder.model(*batch)
    return (time.perf_counter() - started) / SAMPLE * len(pairs)


def main():
    arguments = options(__doc__).parse_args()
    test = split_of("ecbplus", "test", arguments.data_dir)
    # First, because a child's peak memory starts from its parent's.
    runs = {
        effort: run_product(test, arguments.model, "--effort", effort)
        for effort in arguments.effort
    }

    collection, blocks = gold_blocks(test)
    train = Collection(split_of("ecbplus", "train", arguments.data_dir))
    synonyms = learn_synonyms(train, range(len(train.mentions)))
    kept = lemma_pairs(collection, blocks, synonyms)[["block", "first", "second"]].to_numpy()
    pair_lists = {
        "every_pair": [
            (block, first, second)
            for block in blocks
            for first, second in combinations(block.mentions, 2)
            if collection.mentions[first].kind == collection.mentions[second].kind
        ],
        "lemma_pairs": [(blocks[block], first, second) for block, first, second in kept],
    }
    encoder, baselines = Encoder("FacebookAI/roberta-base"), {}
    for name, pairs in pair_lists.items():
        baselines[name] = recipe_seconds(encoder, collection, pairs)
        show(name, {"pairs": len(pairs), "seconds": baselines[name]})
    for effort, (cost, resolved) in runs.items():
        ratios = {f"times_{name}": seconds / cost["seconds"] for name, seconds in baselines.items()}
        show(effort, cost | ratios | conll(test, resolved))


if __name__ == "__main__":
    main()
