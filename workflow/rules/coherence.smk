use rule stage as nsp with:
    input:
        reads("nsp"),
    output:
        fills("nsp"),
    log:
        log_of("nsp"),


use rule stage as orders with:
    input:
        reads("orders"),
    output:
        fills("orders"),
    log:
        log_of("orders"),


use rule stage as coherence with:
    input:
        reads("coherence"),
    output:
        fills("coherence"),
    log:
        log_of("coherence"),


use rule stage as matrices with:
    input:
        reads("matrices"),
    output:
        fills("matrices"),
    log:
        log_of("matrices"),


use rule stage as bridges with:
    input:
        reads("bridges"),
    output:
        fills("bridges"),
    log:
        log_of("bridges"),
