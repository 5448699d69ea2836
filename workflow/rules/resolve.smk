rule input_documents:
    """Read a user's collection, and group it so that shards can work apart."""
    input:
        reads("input_documents"),
    output:
        fills("input_documents"),
    log:
        log_of("input_documents"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
    params:
        command=command("input_documents"),
    shell:
        RUN_STAGE


rule input_vectors:
    """Encode a shard of the user's collection, and find its mentions."""
    input:
        reads("input_vectors"),
    output:
        fills("input_vectors"),
    log:
        log_of("input_vectors"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(240),
        gpu=1,
    params:
        command=command("input_vectors"),
    shell:
        RUN_STAGE


rule input_links:
    """Link the mentions inside a shard's blocks: scores and, at `accurate`, bridges and trees."""
    input:
        reads("input_links"),
    output:
        fills("input_links"),
    log:
        log_of("input_links"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(240),
        gpu=1,
    params:
        command=command("input_links"),
    shell:
        RUN_STAGE


rule resolve:
    """Gather the shards, join their chains, and write what `corefweave resolve` writes."""
    input:
        reads("resolve"),
    output:
        fills("resolve"),
    log:
        log_of("resolve"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(8000),
        runtime=doubling(120),
    params:
        command=command("resolve"),
    shell:
        RUN_STAGE
