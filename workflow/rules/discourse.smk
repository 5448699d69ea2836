use rule stage as parser with:
    input:
        reads("parser"),
    output:
        fills("parser"),
    log:
        log_of("parser"),


use rule stage as trees with:
    input:
        reads("trees"),
    output:
        fills("trees"),
    log:
        log_of("trees"),
