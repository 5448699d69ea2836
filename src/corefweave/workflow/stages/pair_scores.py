"""Score the dev split's candidates with the resolver, for tuning."""

from corefweave.components.pairs.resolver import Resolvers
from corefweave.storage.tables import PAIRS, write_table
from corefweave.workflow.context import StageContext
from corefweave.workflow.stages.resolver import load_discourse
from corefweave.workflow.training_data import TrainingData


def build(context: StageContext) -> None:
    discourse, candidates = load_discourse(TrainingData(context), "dev")
    candidates = candidates[candidates.block.isin(context.share(sorted(set(candidates.block))))]
    resolvers = Resolvers(context.input("resolver"), context.config.resolver, discourse.vectors)
    read = resolvers.read(discourse, candidates)
    write_table(context.output / "pairs.parquet", read, PAIRS)
