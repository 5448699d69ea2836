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
    threads: lambda wildcards: 1 if pipeline.is_light(**wildcards) else 8
    resources:
        mem_mb=by_weight(2000, 8000),
        runtime=by_weight(10, 240),
        gpu=lambda wildcards: int(not pipeline.is_light(**wildcards)),
    params:
        command=lambda wildcards: pipeline.command(wildcards.part, wildcards.experiment),
    shell:
        RUN_STAGE


rule experiments:
    """Run the grid, and write results/experiments.csv, a plot, and the tables in the docs."""
    input:
        lambda wildcards: pipeline.trial_folders(),
    log:
        log_of("experiments"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("experiments"),
    shell:
        RUN_STAGE
