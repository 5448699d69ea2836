rule scorer:
    """Train a cheap scorer for each effort, and give every train and dev pair a first score."""
    input:
        reads("scorer"),
    output:
        fills("scorer"),
    log:
        log_of("scorer"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=8000,
        gpu=1,
    params:
        command=pipeline.command("scorer"),
    shell:
        RUN_STAGE


rule candidates:
    """Choose the pairs that the resolver reads: by the cheap scorer's doubt, or by lemmas."""
    input:
        reads("candidates"),
    output:
        fills("candidates"),
    log:
        log_of("candidates"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
    params:
        command=pipeline.command("candidates"),
    shell:
        RUN_STAGE


rule resolver:
    """Train the discourse resolver on the train split's candidates."""
    input:
        reads("resolver"),
    output:
        fills("resolver"),
    log:
        log_of("resolver"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=8000,
        gpu=1,
    params:
        command=pipeline.command("resolver"),
    shell:
        RUN_STAGE


rule pair_scores:
    """Score the dev split's candidates with the resolver, for tuning."""
    input:
        reads("pair_scores"),
    output:
        fills("pair_scores"),
    log:
        log_of("pair_scores"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=4000,
        gpu=1,
    params:
        command=pipeline.command("pair_scores"),
    shell:
        RUN_STAGE
