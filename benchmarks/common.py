"""What the benchmarks share: their options, the corpora, a timed run and their output."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def run_product(documents, model, *arguments, page=None):
    """`corefweave resolve` from a cold cache: what the whole process cost, and its documents.

    Its page is kept at `page`, if that is given.
    """
    with tempfile.TemporaryDirectory() as scratch:
        cache, output = Path(scratch, "cache"), Path(scratch, "out")
        write_documents(Path(scratch, "in.jsonl"), documents)
        command = [sys.executable, "-m", "corefweave", "resolve", "in.jsonl", "-o", output]
        command += [*arguments, *(["--model", find_model(model).resolve()] if model else [])]
        started = time.perf_counter()
        environment = {**os.environ, "COREFWEAVE_CACHE": str(cache)}
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=scratch, env=environment).pid, 0)
        if status:
            sys.exit("corefweave resolve failed")
        cost = {
            "seconds": time.perf_counter() - started,
            "peak_mb": usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10),
            "cache_mb": sum(path.stat().st_size for path in cache.rglob("*")) >> 20,
            "output_mb": sum(path.stat().st_size for path in output.rglob("*")) >> 20,
        }
        if page:
            shutil.copy(output / "index.html", page)
        return cost, read_documents(output / "documents.jsonl")


def conll(gold, predicted):
    report = score(gold, predicted)
    return {kind: report[kind]["conll"] for kind in KINDS if kind in report}


def show(name, figures):
    print(f"{name}: {json.dumps(rounded(figures))}", flush=True)
