# Every rule runs `corefweave stage <rule>`, which fills results/<preset>/<rule>/. A rule that fans
# out has a job, and a folder in there, for each shard. A stage's inputs, settings and resources are
# declared beside its function, in src/corefweave/workflow/stages/.

from corefweave.workflow.graph import STAGES, training_stages
from corefweave.workflow.snakefile import Rules

pipeline = Rules(config, workflow)

ENVIRONMENT = "../../envs/corefweave.yaml"  # for --sdm conda
RUN_STAGE = "{params.command} 2>&1 | tee {log:q} >&2"


wildcard_constraints:
    shard=r"\d+-of-\d+",


def reads(stage):
    def paths(wildcards):
        return pipeline.inputs(pipeline.pattern(stage).format(**wildcards), pipeline.config)

    return paths


def fills(stage):
    # update() keeps the folder in place, so that a stage can find that it is already current.
    return update(directory(f"{pipeline.results}/{pipeline.pattern(stage)}"))


def log_of(stage):
    return f"{pipeline.logs}/{pipeline.pattern(stage)}.log"


def command(target):
    return lambda wildcards: pipeline.command(target)
