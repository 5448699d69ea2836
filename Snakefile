if os.path.exists("config.yaml"):

    configfile: "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/stage.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/coherence.smk"
include: "workflow/rules/discourse.smk"
include: "workflow/rules/resolution.smk"
include: "workflow/rules/documents.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/resolve.smk"
include: "workflow/rules/experiments.smk"


pipeline.describe_rules()


onstart:
    pipeline.start()


rule all:
    default_target: True
    input:
        rules.metrics.output,
        # Asked for by name, or the metrics in git would make a fresh clone look finished.
        rules.metrics.input,
