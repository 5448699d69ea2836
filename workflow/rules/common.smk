# Every rule runs `corefweave stage <rule>`, which fills results/<preset>/<rule>/.

from corefweave.stages.graph import STAGES
from corefweave.stages.snakefile import Pipeline

pipeline = Pipeline(config, workflow)

ENVIRONMENT = "../../envs/corefweave.yaml"  # for --sdm conda
RUN_STAGE = "{params.command} 2>&1 | tee {log:q} >&2"


def folder(stage):
    return f"{pipeline.results}/{stage}"


def reads(stage):
    return lambda wildcards: [*map(folder, STAGES[stage].inputs), pipeline.trigger(stage)]


def fills(stage):
    # update() keeps the folder in place, so that a stage can find that it is already current.
    return update(directory(folder(stage)))


def log_of(stage):
    return f"{pipeline.logs}/{stage}.log"
