"""Time `corefweave resolve` on the BBC's articles, from a cold cache to all files written.

The baseline is one float32 pass of distilroberta-base over the same text: the least that fastcoref
spends to resolve within documents only. It is timed on a sample.
"""

import random
import subprocess
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from timeit import repeat

import spacy
import torch
from common import agreement, options, show, split_of, workspace
from transformers import AutoModel, AutoTokenizer, logging

from corefweave import Document

BASELINE = "distilbert/distilroberta-base"
SAMPLE = 45  # articles on which it is timed
ADDED = 20
SHORT = "Ann Lee resigned on Monday. She thanked her deputy."


@torch.no_grad()
def baseline_seconds(texts):
    logging.set_verbosity_error()
    model, tokenizer = AutoModel.from_pretrained(BASELINE), AutoTokenizer.from_pretrained(BASELINE)
    sample = texts[:: max(len(texts) // SAMPLE, 1)]
    windows = tokenizer(sample, truncation=True, return_overflowing_tokens=True)["input_ids"]
    model(torch.tensor(windows[:1]))  # warm-up
    started = time.perf_counter()
    for ids in windows:
        model(torch.tensor([ids]))
    return (time.perf_counter() - started) * sum(map(len, texts)) / sum(map(len, sample))


def short_texts(model):
    """Two sentences: from the start of a process to its result, and then as a spaCy Doc."""
    name = str(model) if model else None
    code = f"import corefweave; corefweave.load({name!r}).resolve([{SHORT!r}]).chains"
    start = partial(subprocess.run, [sys.executable, "-c", code], check=True)
    nlp = spacy.blank("en")
    nlp.add_pipe("corefweave", config={"model": name})
    texts = (SHORT.replace("Monday", f"day {number}") for number in count())
    return {
        "start_seconds": median(repeat(start, number=1, repeat=5)),
        "doc_ms": 1000 * median(repeat(lambda: nlp(next(texts)), number=1, repeat=100)),
    }


def main():
    parser = options(__doc__)
    parser.add_argument("--every", type=int, default=1, help="take only every nth article")
    parser.add_argument("--keep", type=Path, help="a folder to keep the results in")
    parser.set_defaults(effort=["fast"])
    arguments = parser.parse_args()
    articles = split_of("bbc", "dev", arguments.data_dir)[:: arguments.every]
    raw = [Document(id=document.id, text=document.text) for document in articles]
    later = random.Random(0).sample(raw, ADDED)
    first = [document for document in raw if document not in later]
    texts = [document.text for document in first]
    for effort in arguments.effort:
        before = baseline_seconds(texts)  # a shared machine's speed drifts
        with workspace(arguments.model, arguments.keep and arguments.keep / effort) as space:
            # The first use of `accurate` exports it, which is timed apart.
            setup = space.resolve([Document(id="short", text=SHORT)], "--effort", effort)["seconds"]
            cost = space.resolve(first, "--effort", effort)
            added, grown = space.resolve(later, "--add"), space.documents()
            space.resolve(first + later, "--effort", effort)
            added |= agreement(space.documents(), grown, later)
        baseline = (before + baseline_seconds(texts)) / 2
        shares = {
            "first_use_seconds": setup,
            "baseline_seconds": baseline,
            "share_of_the_baseline": cost["seconds"] / baseline,
        }
        show(f"{effort}, {len(first)} articles", cost | shares)
        added["share_of_the_first_run"] = added["seconds"] / cost["seconds"]
        show(f"{effort}, {ADDED} added", added)
    show("two sentences", short_texts(arguments.model))


if __name__ == "__main__":
    main()
