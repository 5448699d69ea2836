"""What the benchmarks share: their options, the corpora, a timed run and their output."""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean, harmonic_mean

import psutil

from corefweave import read_documents, write_documents
from corefweave.config import EFFORTS
from corefweave.corpora.loading import load
from corefweave.documents import KINDS
from corefweave.model.shipped import find_model
from corefweave.scoring.protocol import score
from corefweave.storage.files import rounded


def options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("COREFWEAVE_DATA"))
    parser.add_argument("--model", type=Path, help="a folder, 'plain' or 'bridged'")
    parser.add_argument("--effort", choices=EFFORTS, nargs="+", default=EFFORTS)
    return parser


def split_of(corpus, split, data_dir):
    return [document for document in load(corpus, "corpus", data_dir) if document.split == split]


class Workspace:
    """A cache that starts cold, and a folder for results."""

    def __init__(self, folder, model):
        self.folder, self.cache, self.output = folder, folder / "cache", folder / "out"
        self.model = ["--model", find_model(model).resolve()] if model else []

    def resolve(self, documents, *arguments):
        """What the whole process of `corefweave resolve` cost, with its workers."""
        write_documents(self.folder / "in.jsonl", documents)
        command = [sys.executable, "-m", "corefweave", "resolve", "in.jsonl", "-o", self.output]
        command += [] if "--add" in arguments else ["--replace"]
        environment = {**os.environ, "COREFWEAVE_CACHE": str(self.cache)}
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [*command, *arguments, *self.model], cwd=self.folder, env=environment
        )
        while not psutil.wait_procs([process], timeout=0.5)[0]:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(map(_memory, [process, *process.children(recursive=True)])))
        if process.returncode:
            sys.exit("corefweave resolve failed")
        return {
            "seconds": time.perf_counter() - started,
            "peak_mb": peak >> 20,
            "cache_mb": sum(path.stat().st_size for path in self.cache.rglob("*")) >> 20,
            "output_mb": sum(path.stat().st_size for path in self.output.rglob("*")) >> 20,
        }

    def documents(self):
        return read_documents(self.output / "documents.jsonl")


def _memory(process):
    """On Linux, a page that forked workers share counts once."""
    return process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss


@contextmanager
def workspace(model, keep=None):
    """Its result is copied to the folder `keep`, if that is given."""
    with tempfile.TemporaryDirectory() as scratch:
        yield (space := Workspace(Path(scratch), model))
        if keep:
            shutil.copytree(space.output, keep, dirs_exist_ok=True)


def run_product(documents, model, *arguments, keep=None):
    """The cost of one run from a cold cache, and its documents."""
    with workspace(model, keep) as space:
        cost = space.resolve(documents, *arguments)
        return cost, space.documents()


def conll(gold, predicted):
    report = score(gold, predicted)
    return {kind: report[kind]["conll"] for kind in KINDS if kind in report}


def agreement(whole, grown, added):
    """Of a result that was added to with one made at once: CoNLL F1 without singletons, over all
    the documents, and B³ F1 over the mentions of the `added` ones."""
    report, ids = score(whole, grown, singletons="drop"), {document.id for document in added}
    return {
        kind: {"conll": report[kind]["conll"], "b3_of_the_added": _b3(whole, grown, ids, kind)}
        for kind in KINDS
    }


def _b3(gold, predicted, ids, kind):
    one, other = (
        {(d.id, m.start, m.end): m.chain for d in side for m in d.mentions if m.kind == kind}
        for side in (gold, predicted)
    )
    shared = Counter((one[key], other[key]) for key in one.keys() & other.keys())

    def mean_overlap(side):
        sizes, keys = Counter(side.values()), [key for key in side if key[0] in ids]
        return fmean(shared[one.get(key), other.get(key)] / sizes[side[key]] for key in keys)

    return 100 * harmonic_mean([mean_overlap(one), mean_overlap(other)])


def show(name, figures):
    print(f"{name}: {json.dumps(rounded(figures))}", flush=True)
