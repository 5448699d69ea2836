# A stage of one of the grid's experiments, or of another preset that it rests on.
use rule stage as experiment_stage with:
    input:
        lambda wildcards: pipeline.experiment_inputs(**wildcards),
    output:
        update(directory("results/{experiment}/{part}")),
    log:
        "logs/{experiment}/{part}.log",
    wildcard_constraints:
        experiment=rf"(?!{pipeline.config.preset}/)(experiments/)?[\w.-]+",
        part=rf"({'|'.join(STAGES)})(/\d+-of-\d+)?",
    params:
        command=lambda wildcards: pipeline.command(wildcards.part, wildcards.experiment),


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
