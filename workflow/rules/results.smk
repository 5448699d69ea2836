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
        mem_mb=2000,
    params:
        command=pipeline.command("model"),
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
        mem_mb=6000,
        gpu=1,
    params:
        command=pipeline.command("evaluation"),
    shell:
        RUN_STAGE


rule metrics:
    """Gather every stage's figures and costs."""
    input:
        [folder(stage) for stage in STAGES],
    output:
        f"{pipeline.results}/metrics.json",
    log:
        log_of("metrics"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        command=pipeline.command("metrics"),
    shell:
        RUN_STAGE
