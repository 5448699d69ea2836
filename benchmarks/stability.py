"""How far the chains move with what should not matter: CoNLL F1 against a first, cold run.

It resolves one topic of ECB+ dev.
"""

import os
import tempfile
import textwrap
from contextlib import nullcontext
from unittest import mock

import torch
from common import conll, options, show, split_of

from corefweave import Document, load
from corefweave.text.collection import Collection
from corefweave.text.words import find_words, render

TOPIC = "2"


def as_prose(document):
    """The document with ordinary spacing, on one line, and without its sentence spans."""
    text, landed = "", []
    for sentence in Collection([document]).sentences:
        rendered, spans = render(sentence.words)
        landed += [(len(text) + start, len(text) + end) for start, end in spans]
        text += rendered + (" " if rendered.endswith((".", "?", "!", '."')) else "\n\n")
    starts, ends = (
        {old[side]: new[side] for old, new in zip(find_words(document.text), landed, strict=True)}
        for side in (0, 1)
    )
    mentions = [
        m.model_copy(update={"start": starts[m.start], "end": ends[m.end]})
        for m in document.mentions
    ]
    return Document(id=document.id, text=text, mentions=mentions)


def hard_wrapped(document):
    """Line breaks take the place of spaces, so the offsets hold."""
    options = {"width": 72, "break_long_words": False, "break_on_hyphens": False}
    paragraphs = document.text.rstrip().split("\n\n")
    text = "\n\n".join(textwrap.fill(paragraph, **options) for paragraph in paragraphs)
    return document.model_copy(update={"text": text})


def with_chains_of(document, other):
    mentions = [
        ours.model_copy(update={"chain": theirs.chain})
        for ours, theirs in zip(document.mentions, other.mentions, strict=True)
    ]
    return document.model_copy(update={"mentions": mentions})


def measure(documents, effort, model):
    def run(inputs, cache=None):
        with tempfile.TemporaryDirectory() if cache is None else nullcontext(cache) as folder:
            os.environ["COREFWEAVE_CACHE"] = folder
            return model.resolve(inputs).documents

    with tempfile.TemporaryDirectory() as cache:
        first = run(documents, cache)
        renamed = [d.model_copy(update={"id": str(n)}) for n, d in enumerate(reversed(documents))]
        others = {"warm cache, other ids and order": run(renamed, cache)[::-1]}
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with mock.patch("corefweave.nn.devices.batch_tokens", return_value=500):
        others["one thread, smaller batches"] = run(documents)
    torch.set_num_threads(threads)
    prose = [as_prose(document) for document in documents]
    with tempfile.TemporaryDirectory() as cache:
        others["as prose"] = run(prose, cache)
        others["hard-wrapped"] = run([hard_wrapped(document) for document in prose], cache)
    for name, other in others.items():
        show(f"{effort}, {name}", conll(first, list(map(with_chains_of, first, other))))


if __name__ == "__main__":
    arguments = options(__doc__).parse_args()
    dev = [d for d in split_of("ecbplus", "dev", arguments.data_dir) if d.topic == TOPIC]
    for effort in arguments.effort:
        measure(dev, effort, load(arguments.model, effort=effort))
