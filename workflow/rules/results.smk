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


rule ship:
    """On request only: make this preset's model the one in the package."""
    input:
        folder("model"),
    output:
        directory("src/corefweave/models/en"),
    log:
        log_of("ship"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=100,
    shell:
        "(mkdir -p {output:q} && cp {input:q}/model.json {input:q}/*.safetensors {output:q}) 2> {log:q}"
