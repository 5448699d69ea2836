rule experiment_stage:
    """A stage of one of the grid's experiments, or of another preset that it rests on."""
    input:
        lambda wildcards: pipeline.experiment_inputs(**wildcards),
    output:
        update(directory("results/{experiment}/{part}")),
    log:
        "logs/{experiment}/{part}.log",
    wildcard_constraints:
        experiment=rf"(?!{pipeline.config.preset}/)(experiments/)?[\w.-]+",
        part=rf"({'|'.join(STAGES)})(/\d+-of-\d+)?",
    conda:
        ENVIRONMENT
    threads: pipeline.resource("threads")
    resources:
        **pipeline.partition(),
        mem_mb=pipeline.resource("mem_mb"),
        runtime=pipeline.resource("minutes"),
        gpu=pipeline.resource("gpu"),
    params:
        command=lambda wildcards: pipeline.command(wildcards.part, wildcards.experiment),
    shell:
        RUN_JOB


rule experiments:
    """Run the grid, and write results/experiments.csv, a plot, and the tables in the docs."""
    input:
        lambda wildcards: pipeline.trial_folders(),
    log:
        f"{pipeline.logs}/experiments.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("experiments"),
    shell:
        RUN_STAGE
