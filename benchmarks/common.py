"""What the benchmarks share: their options, the corpora and the shape of their output."""

import argparse
import json
import os
from pathlib import Path

from corefweave.config import EFFORTS
from corefweave.documents import KINDS
from corefweave.formats.corpora import load
from corefweave.scoring.protocol import rounded, score


def options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("COREFWEAVE_DATA"))
    parser.add_argument("--model", type=Path, help="by default, the one in the package")
    parser.add_argument("--effort", choices=EFFORTS, nargs="+", default=EFFORTS)
    return parser.parse_args()


def split_of(corpus, split, data_dir):
    return [document for document in load(corpus, "corpus", data_dir) if document.split == split]


def conll(gold, predicted):
    report = score(gold, predicted)
    return {kind: report[kind]["conll"] for kind in KINDS if kind in report}


def show(name, figures):
    print(f"{name}: {json.dumps(rounded(figures))}", flush=True)
