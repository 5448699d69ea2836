"""Download or find the coreference corpus, check it, and write it as documents."""

from corefweave.formats.corpora import count, load
from corefweave.formats.jsonl import write_documents
from corefweave.stages.job import Job


def build(job: Job) -> None:
    documents = load(job.config.corpus.name, "corpus", job.config.data_dir)
    write_documents(job.output / "documents.jsonl", documents)
    counts = {s: count([d for d in documents if d.split == s]) for s in ("train", "dev", "test")}
    job.report({split: {what: n for what, n in own.items() if n} for split, own in counts.items()})
