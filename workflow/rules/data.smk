rule fetch:
    """Download the preset's corpora and pretrained models, and nothing more."""
    log:
        log_of("fetch"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("fetch"),
    shell:
        RUN_STAGE


rule corpus:
    """Download or find the cross-document corpus, check it, and write it as documents."""
    input:
        reads("corpus"),
    output:
        fills("corpus"),
    log:
        log_of("corpus"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        command=command("corpus"),
    shell:
        RUN_STAGE


rule treebank:
    """Download or find the discourse treebank, and keep the genres that may be trained on."""
    input:
        reads("treebank"),
    output:
        fills("treebank"),
    log:
        log_of("treebank"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        command=command("treebank"),
    shell:
        RUN_STAGE


rule subtopics:
    """Group each split's documents into subtopics, and say how many gold links that keeps."""
    input:
        reads("subtopics"),
    output:
        fills("subtopics"),
    log:
        log_of("subtopics"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(10),
    params:
        command=command("subtopics"),
    shell:
        RUN_STAGE


rule fast_vectors:
    """Encode the train and dev sentences with the fast encoder."""
    input:
        reads("fast_vectors"),
    output:
        fills("fast_vectors"),
    log:
        log_of("fast_vectors"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("fast_vectors"),
    shell:
        RUN_STAGE


rule vectors:
    """Encode the train and dev sentences with the discourse encoder's frozen layers."""
    input:
        reads("vectors"),
    output:
        fills("vectors"),
    log:
        log_of("vectors"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
        gpu=1,
    params:
        command=command("vectors"),
    shell:
        RUN_STAGE


rule treebank_vectors:
    """Encode the treebank's sentences."""
    input:
        reads("treebank_vectors"),
    output:
        fills("treebank_vectors"),
    log:
        log_of("treebank_vectors"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
        gpu=1,
    params:
        command=command("treebank_vectors"),
    shell:
        RUN_STAGE
