rule model:
    """Tune the clustering on dev, and export the folder that `corefweave resolve --model` takes."""
    input:
        reads("model"),
    output:
        fills("model"),
    log:
        log_of("model"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("model"),
    shell:
        RUN_STAGE


rule evaluation:
    """Resolve the test split with the exported model, as `corefweave resolve` does, and score it."""
    input:
        reads("evaluation"),
    output:
        fills("evaluation"),
    log:
        log_of("evaluation"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(60),
        gpu=1,
    params:
        command=command("evaluation"),
    shell:
        RUN_STAGE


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
