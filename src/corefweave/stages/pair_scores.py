"""Score the dev split's candidates with the resolver, for tuning."""

from corefweave.crossdoc.resolver import Resolvers
from corefweave.stages.job import Job
from corefweave.stages.resolver import load_discourse
from corefweave.stages.workbench import Workbench
from corefweave.tables import PAIRS, write_table


def build(job: Job) -> None:
    discourse, candidates = load_discourse(Workbench(job), "dev")
    candidates = candidates[candidates.block.isin(job.share(sorted(set(candidates.block))))]
    resolvers = Resolvers(job.input("resolver"), job.config.resolver, discourse.vectors)
    read = resolvers.read(discourse, candidates)
    write_table(job.output / "pairs.parquet", read, PAIRS)
