"""Time `corefweave resolve --lang ru` on RuCoCo test, from raw text and a cold cache.

The baseline is what any system on xlm-roberta-base pays: one pass of all its layers over each
paragraph. It is timed on a sample.
"""

import time

from common import options, run_product, show, split_of

from corefweave import Document, score
from corefweave.encoders.torch_backend import Encoder
from corefweave.text.collection import Collection
from corefweave.text.lang import language

EVERY = 10  # paragraphs, for each in the sample

if __name__ == "__main__":
    arguments = options(__doc__).parse_args()
    gold = split_of("rucoco", "test", arguments.data_dir)
    raw = [Document(id=document.id, text=document.text) for document in gold]
    cost, resolved = run_product(raw, arguments.model, "--lang", "ru", "--scope", "document")
    scores = {k: v["f1"] for k, v in score(gold, resolved)["entity"].items() if "rucoco" in k}

    collection, encoder = Collection(raw, language("ru")), Encoder("FacebookAI/xlm-roberta-base")
    sample = [[collection.sentences[s].words for s in p] for p in collection.paragraphs[::EVERY]]
    started = time.perf_counter()
    encoder([tokens.ids for tokens in encoder.tokenize(sample)], [encoder.depth])
    baseline = (time.perf_counter() - started) * EVERY
    speed = {
        "documents_per_second": len(raw) / cost["seconds"],
        "times_the_encoder_alone": baseline / cost["seconds"],
    }
    show("rucoco", cost | speed | scores)
