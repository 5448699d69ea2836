"""Reading the labelled corpus that a config section names."""

from corefweave.config import CorpusSettings
from corefweave.documents import SPLITS, Document
from corefweave.formats.corpora import count, load
from corefweave.formats.jsonl import write_documents
from corefweave.formats.own import read_labelled
from corefweave.stages.job import Job


def write_corpus(job: Job, settings: CorpusSettings) -> None:
    documents: list[Document] = (
        read_labelled(settings.path)
        if settings.path
        else load(settings.name, job.part, job.config.data_dir)
    )
    write_documents(job.output / "documents.jsonl", documents)
    counts = {split: count([d for d in documents if d.split == split]) for split in SPLITS}
    job.report({split: {what: n for what, n in own.items() if n} for split, own in counts.items()})
