"""Time `corefweave resolve` on the BBC's articles, from a cold cache to all files written.

The baseline is one float32 pass of distilroberta-base over the same text: the least that fastcoref
spends to resolve within documents only. It is timed on a sample.
"""

import time

import torch
from common import options, run_product, show, split_of
from transformers import AutoModel, AutoTokenizer

from corefweave import Document

BASELINE = "distilbert/distilroberta-base"
EVERY = 20  # articles, for each in the sample


@torch.no_grad()
def baseline_seconds(texts):
    model, tokenizer = AutoModel.from_pretrained(BASELINE), AutoTokenizer.from_pretrained(BASELINE)
    sample = texts[::EVERY]
    windows = tokenizer(sample, truncation=True, return_overflowing_tokens=True)["input_ids"]
    model(torch.tensor(windows[:1]))  # warm-up
    started = time.perf_counter()
    for ids in windows:
        model(torch.tensor([ids]))
    return (time.perf_counter() - started) * sum(map(len, texts)) / sum(map(len, sample))


if __name__ == "__main__":
    parser = options(__doc__)
    parser.set_defaults(effort=["fast"])
    arguments = parser.parse_args()
    raw = [Document(id=d.id, text=d.text) for d in split_of("bbc", "dev", arguments.data_dir)]
    # First, because a child's peak memory starts from its parent's.
    costs = {e: run_product(raw, arguments.model, "--effort", e)[0] for e in arguments.effort}
    baseline = baseline_seconds([document.text for document in raw])
    for effort, cost in costs.items():
        show(effort, cost | {"share_of_the_baseline": cost["seconds"] / baseline})
