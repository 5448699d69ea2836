rule corpus:
    """Download or find the coreference corpus, check it, and write it as documents."""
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
        mem_mb=1000,
    params:
        command=pipeline.command("corpus"),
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
        mem_mb=1000,
    params:
        command=pipeline.command("treebank"),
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
        mem_mb=2000,
    params:
        command=pipeline.command("subtopics"),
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
        mem_mb=4000,
        gpu=1,
    params:
        command=pipeline.command("fast_vectors"),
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
        mem_mb=4000,
        gpu=1,
    params:
        command=pipeline.command("vectors"),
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
        mem_mb=4000,
        gpu=1,
    params:
        command=pipeline.command("treebank_vectors"),
    shell:
        RUN_STAGE
