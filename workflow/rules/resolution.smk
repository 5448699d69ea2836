rule detector:
    """Train the mention detector on the fully annotated sentences, and score it on dev's."""
    input:
        reads("detector"),
    output:
        fills("detector"),
    log:
        log_of("detector"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("detector"),
    shell:
        RUN_STAGE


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
        mem_mb=doubling(8000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("scorer"),
    shell:
        RUN_STAGE


rule adapted_scorer:
    """Train the fast scorer anew, on the gold mentions both alone and among detected ones."""
    input:
        reads("adapted_scorer"),
    output:
        fills("adapted_scorer"),
    log:
        log_of("adapted_scorer"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(8000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("adapted_scorer"),
    shell:
        RUN_STAGE


rule joiner:
    """Train the model that joins chains where a subtopic is too large for one block."""
    input:
        reads("joiner"),
    output:
        fills("joiner"),
    log:
        log_of("joiner"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("joiner"),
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
        mem_mb=doubling(2000),
        runtime=doubling(10),
    params:
        command=command("candidates"),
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
        mem_mb=doubling(8000),
        runtime=doubling(240),
        gpu=1,
    params:
        command=command("resolver"),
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
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("pair_scores"),
    shell:
        RUN_STAGE
