"""Score the dev split's candidates with the resolver, for tuning."""

from corefweave.crossdoc.resolver import read_candidates
from corefweave.stages.job import Job
from corefweave.stages.resolver import load_discourse
from corefweave.stages.tables import PAIRS, write_table
from corefweave.stages.workbench import Workbench


def build(job: Job) -> None:
    discourse, candidates = load_discourse(Workbench(job), "dev")
    read = read_candidates(job.input("resolver"), job.config.resolver, discourse, candidates)
    write_table(job.output / "pairs.parquet", read, PAIRS)
