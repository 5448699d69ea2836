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


use rule stage as corpus with:
    input:
        reads("corpus"),
    output:
        fills("corpus"),
    log:
        log_of("corpus"),


use rule stage as treebank with:
    input:
        reads("treebank"),
    output:
        fills("treebank"),
    log:
        log_of("treebank"),


use rule stage as subtopics with:
    input:
        reads("subtopics"),
    output:
        fills("subtopics"),
    log:
        log_of("subtopics"),


use rule stage as fast_vectors with:
    input:
        reads("fast_vectors"),
    output:
        fills("fast_vectors"),
    log:
        log_of("fast_vectors"),


use rule stage as vectors with:
    input:
        reads("vectors"),
    output:
        fills("vectors"),
    log:
        log_of("vectors"),


use rule stage as treebank_vectors with:
    input:
        reads("treebank_vectors"),
    output:
        fills("treebank_vectors"),
    log:
        log_of("treebank_vectors"),
