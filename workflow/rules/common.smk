from corefweave.workflow.graph import STAGES, training_stages
from corefweave.workflow.snakefile import Rules

pipeline = Rules(config, workflow)

ENVIRONMENT = "../../envs/corefweave.yaml"  # for --sdm conda
RUN_STAGE = "{params.command} 2>&1 | tee {log:q} >&2"
RUN_JOB = RUN_STAGE.replace(" ", " --gpus {resources.gpu} ", 1)


wildcard_constraints:
    shard=r"\d+-of-\d+",


def command(part):
    return lambda wildcards: pipeline.command(part.format(**wildcards))
