# Manifests decide what is out of date, and tell Snakemake through a file's time.
rerun-triggers: mtime
rerun-incomplete: true
quiet: [rules, host, reason]
# Each stage takes a lock of its own, which, unlike Snakemake's, does not outlive a killed run.
nolock: true
