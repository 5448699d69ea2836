# Manifests decide what is out of date, and tell Snakemake through a file's time.
rerun-triggers: mtime
rerun-incomplete: true
quiet: [rules, host, reason]
