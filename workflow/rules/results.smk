use rule stage as model with:
    input:
        reads("model"),
    output:
        fills("model"),
    log:
        log_of("model"),


use rule stage as evaluation with:
    input:
        reads("evaluation"),
    output:
        fills("evaluation"),
    log:
        log_of("evaluation"),


rule metrics:
    """Gather every stage's figures and costs."""
    input:
        pipeline.folders(training_stages(pipeline.config)),
    output:
        f"{pipeline.results}/metrics.json",
        directory(f"{pipeline.results}/plots"),
        report(
            directory(f"{pipeline.results}/report"),
            patterns=["{name}.html", "{name}.png"],
            category="Results",
            labels={"figure": "{name}"},
        ),
    log:
        log_of("metrics"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("metrics"),
    shell:
        RUN_STAGE
