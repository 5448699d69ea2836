use rule stage as detector with:
    input:
        reads("detector"),
    output:
        fills("detector"),
    log:
        log_of("detector"),


use rule stage as scorer with:
    input:
        reads("scorer"),
    output:
        fills("scorer"),
    log:
        log_of("scorer"),


use rule stage as adapted_scorer with:
    input:
        reads("adapted_scorer"),
    output:
        fills("adapted_scorer"),
    log:
        log_of("adapted_scorer"),


use rule stage as joiner with:
    input:
        reads("joiner"),
    output:
        fills("joiner"),
    log:
        log_of("joiner"),


use rule stage as candidates with:
    input:
        reads("candidates"),
    output:
        fills("candidates"),
    log:
        log_of("candidates"),


use rule stage as resolver with:
    input:
        reads("resolver"),
    output:
        fills("resolver"),
    log:
        log_of("resolver"),


use rule stage as pair_scores with:
    input:
        reads("pair_scores"),
    output:
        fills("pair_scores"),
    log:
        log_of("pair_scores"),
