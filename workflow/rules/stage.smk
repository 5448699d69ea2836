rule stage:
    """What the rules of the stages have in common. It is not run itself."""
    log:
        log_of("stage"),
    conda:
        ENVIRONMENT
    threads: pipeline.resource("threads")
    resources:
        mem_mb=pipeline.resource("mem_mb"),
        runtime=pipeline.resource("minutes"),
        gpu=pipeline.resource("gpu"),
    params:
        command=pipeline.command_for,
    shell:
        RUN_STAGE
