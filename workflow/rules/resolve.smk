use rule stage as input_documents with:
    input:
        reads("input_documents"),
    output:
        fills("input_documents"),
    log:
        log_of("input_documents"),


use rule stage as input_vectors with:
    input:
        reads("input_vectors"),
    output:
        fills("input_vectors"),
    log:
        log_of("input_vectors"),


use rule stage as input_collection with:
    input:
        reads("input_collection"),
    output:
        fills("input_collection"),
    log:
        log_of("input_collection"),


use rule stage as input_links with:
    input:
        reads("input_links"),
    output:
        fills("input_links"),
    log:
        log_of("input_links"),


use rule stage as resolve with:
    input:
        reads("resolve"),
    output:
        fills("resolve"),
    log:
        log_of("resolve"),
