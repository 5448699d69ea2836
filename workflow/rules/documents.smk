rule document_corpus:
    """Download or find the within-document corpus, check it, and write it as documents."""
    input:
        reads("document_corpus"),
    output:
        fills("document_corpus"),
    log:
        log_of("document_corpus"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        command=command("document_corpus"),
    shell:
        RUN_STAGE


rule document_treebank:
    """Download or find the treebanks of the ranker's language, and mark their sentences."""
    input:
        reads("document_treebank"),
    output:
        fills("document_treebank"),
    log:
        log_of("document_treebank"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        command=command("document_treebank"),
    shell:
        RUN_STAGE


rule document_vectors:
    """Encode the ranker's train and dev documents, a paragraph at a time."""
    input:
        reads("document_vectors"),
    output:
        fills("document_vectors"),
    log:
        log_of("document_vectors"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(120),
        gpu=1,
    params:
        command=command("document_vectors"),
    shell:
        RUN_STAGE


rule document_treebank_vectors:
    """Encode the treebanks of the ranker's language."""
    input:
        reads("document_treebank_vectors"),
    output:
        fills("document_treebank_vectors"),
    log:
        log_of("document_treebank_vectors"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
        gpu=1,
    params:
        command=command("document_treebank_vectors"),
    shell:
        RUN_STAGE


rule document_parser:
    """Train a segmenter and a parser for the ranker's language, and score them on each treebank."""
    input:
        reads("document_parser"),
    output:
        fills("document_parser"),
    log:
        log_of("document_parser"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(60),
        gpu=1,
    params:
        command=command("document_parser"),
    shell:
        RUN_STAGE


rule document_trees:
    """Parse the ranker's train and dev documents."""
    input:
        reads("document_trees"),
    output:
        fills("document_trees"),
    log:
        log_of("document_trees"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("document_trees"),
    shell:
        RUN_STAGE


rule document_model:
    """Train the ranker, tune it on dev, and export the folder that `resolve --model` takes."""
    input:
        reads("document_model"),
    output:
        fills("document_model"),
    log:
        log_of("document_model"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(8000),
        runtime=doubling(240),
        gpu=1,
    params:
        command=command("document_model"),
    shell:
        RUN_STAGE


rule document_ablation:
    """Table 2 of Chistova and Smirnov 2023: a ranker without discourse, and one with each distance."""
    input:
        reads("document_ablation"),
    output:
        fills("document_ablation"),
    log:
        log_of("document_ablation"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(240),
        gpu=1,
    params:
        command=command("document_ablation"),
    shell:
        RUN_STAGE


rule document_evaluation:
    """Resolve the ranker's test split from raw text, as `corefweave resolve` does, and score it."""
    input:
        reads("document_evaluation"),
    output:
        fills("document_evaluation"),
    log:
        log_of("document_evaluation"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("document_evaluation"),
    shell:
        RUN_STAGE
