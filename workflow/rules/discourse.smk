rule parser:
    """Train the EDU segmenter and the RST parser, and score them on the treebank."""
    input:
        reads("parser"),
    output:
        fills("parser"),
    log:
        log_of("parser"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
        gpu=1,
    params:
        command=command("parser"),
    shell:
        RUN_STAGE


rule trees:
    """Parse the bridged texts, and the documents that hold candidates of their own."""
    input:
        reads("trees"),
    output:
        fills("trees"),
    log:
        log_of("trees"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("trees"),
    shell:
        RUN_STAGE
