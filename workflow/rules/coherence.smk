rule nsp:
    """Fine-tune next-sentence prediction on within-document orders."""
    input:
        reads("nsp"),
    output:
        fills("nsp"),
    log:
        log_of("nsp"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
        gpu=1,
    params:
        command=command("nsp"),
    shell:
        RUN_STAGE


rule orders:
    """Make the coherence model's instances: within documents, and across them as NSP ranks them."""
    input:
        reads("orders"),
    output:
        fills("orders"),
    log:
        log_of("orders"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("orders"),
    shell:
        RUN_STAGE


rule coherence:
    """Train the R-GCN coherence model, and rank the orders of held-out documents with it."""
    input:
        reads("coherence"),
    output:
        fills("coherence"),
    log:
        log_of("coherence"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("coherence"),
    shell:
        RUN_STAGE


rule matrices:
    """Score every ordered pair of candidate sentences, into one Parquet matrix per block."""
    input:
        reads("matrices"),
    output:
        fills("matrices"),
    log:
        log_of("matrices"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("matrices"),
    shell:
        RUN_STAGE


rule bridges:
    """Search the matrices for each candidate sentence pair's bridge."""
    input:
        reads("bridges"),
    output:
        fills("bridges"),
    log:
        log_of("bridges"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(10),
    params:
        command=command("bridges"),
    shell:
        RUN_STAGE
