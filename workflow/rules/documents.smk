use rule stage as document_corpus with:
    input:
        reads("document_corpus"),
    output:
        fills("document_corpus"),
    log:
        log_of("document_corpus"),


use rule stage as document_treebank with:
    input:
        reads("document_treebank"),
    output:
        fills("document_treebank"),
    log:
        log_of("document_treebank"),


use rule stage as document_vectors with:
    input:
        reads("document_vectors"),
    output:
        fills("document_vectors"),
    log:
        log_of("document_vectors"),


use rule stage as document_treebank_vectors with:
    input:
        reads("document_treebank_vectors"),
    output:
        fills("document_treebank_vectors"),
    log:
        log_of("document_treebank_vectors"),


use rule stage as document_parser with:
    input:
        reads("document_parser"),
    output:
        fills("document_parser"),
    log:
        log_of("document_parser"),


use rule stage as document_trees with:
    input:
        reads("document_trees"),
    output:
        fills("document_trees"),
    log:
        log_of("document_trees"),


use rule stage as document_model with:
    input:
        reads("document_model"),
    output:
        fills("document_model"),
    log:
        log_of("document_model"),


use rule stage as document_ablation with:
    input:
        reads("document_ablation"),
    output:
        fills("document_ablation"),
    log:
        log_of("document_ablation"),


use rule stage as document_evaluation with:
    input:
        reads("document_evaluation"),
    output:
        fills("document_evaluation"),
    log:
        log_of("document_evaluation"),
