if os.path.exists("config.yaml"):

    configfile: "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/stages.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/experiments.smk"


onstart:
    pipeline.start()


rule all:
    default_target: True
    input:
        rules.metrics.output,
        # Asked for by name, or the metrics in git would make a fresh clone look finished.
        rules.metrics.input,
