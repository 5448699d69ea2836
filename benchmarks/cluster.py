"""Resolve Reuters-21578 by the sharded workflow, and give what each kind of job cost.

The articles are those of growth.py's whole run. Further arguments, such as `--profile`, go to
Snakemake. A second run in the same folder repeats no job.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
from common import options, show
from growth import ADDED, reuters

from corefweave import write_documents
from corefweave.model.shipped import find_model

JOBS = "input_documents", "input_vectors", "input_collection", "input_links", "resolve"


def cost(folder):
    jobs = [json.loads(path.read_text()) for path in folder.rglob("cost.json")]
    return {
        "jobs": len(jobs),
        "seconds": sum(job["seconds"] for job in jobs),
        **{key: max(job[key] for job in jobs) for key in ("held_mb", "peak_mb")},
        "disk_mb": sum(path.stat().st_size for path in folder.rglob("*")) >> 20,
    }


def chains(result):
    mentions = pd.read_parquet(result / "mentions.parquet")
    places = mentions[["document", "start", "end", "kind"]].apply(tuple, axis=1)
    return set(places.groupby(mentions.chain).agg(frozenset))


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--folder", type=Path, required=True, help="to work in")
    parser.add_argument("--single", type=Path, help="the result that growth.py kept, to compare")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--every", type=int, default=1, help="take only every nth article")
    arguments, further = parser.parse_known_args()
    folder = arguments.folder.resolve()
    if not (path := folder / "articles.jsonl").exists():
        every = list(reuters(arguments.data_dir))[:: arguments.every]
        write_documents(path, every[:-ADDED])
    settings = {"inputs": [str(path)], "model": str(find_model(arguments.model).resolve())}
    config = {"preset": "demo", "shards": arguments.shards, "resolve": settings}
    (folder / "config.yaml").write_text(json.dumps(config))
    command = [sys.executable, "-m", "corefweave", "run", "resolve", *further]
    subprocess.run(command, cwd=folder, check=True)
    for job in JOBS:
        show(job, cost(folder / "results/demo" / job))
    if arguments.single:
        one, other = map(chains, (arguments.single, folder / "results/demo/resolve"))
        show("chains", {"single": len(one), "sharded": len(other), "the same": len(one & other)})
