rule fetch:
    """Download the preset's corpora and pretrained models, and nothing more."""
    log:
        f"{pipeline.logs}/fetch.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("fetch"),
    shell:
        RUN_STAGE


rule metrics:
    """Gather every stage's figures and costs."""
    input:
        pipeline.folders(training_stages(pipeline.config)),
    output:
        f"{pipeline.results}/metrics.json",
        directory(f"{pipeline.results}/plots"),
        report(
            directory(f"{pipeline.results}/report"),
            patterns=["{name}.html", "{name}.png"],
            category="Results",
            labels={"figure": "{name}"},
        ),
    log:
        f"{pipeline.logs}/metrics.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("metrics"),
    shell:
        RUN_STAGE


rule install:
    """Put the preset's model in the package."""
    input:
        lambda wildcards: pipeline.to_install(),
    log:
        f"{pipeline.logs}/install.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("install"),
    shell:
        RUN_STAGE
