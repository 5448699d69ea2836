"""Reading the labelled corpus that a config section names."""

from pathlib import Path

from corefweave.config import CorpusSettings
from corefweave.documents import SPLITS, Document
from corefweave.formats.corpora import count, load
from corefweave.formats.jsonl import write_documents
from corefweave.formats.own import read_labelled
from corefweave.stages.job import Job


def read_corpus(settings: CorpusSettings, role: str, data_dir: Path | None) -> list[Document]:
    return read_labelled(settings.path) if settings.path else load(settings.name, role, data_dir)


def write_corpus(job: Job, settings: CorpusSettings) -> None:
    documents = read_corpus(settings, job.part, job.config.data_dir)
    write_documents(job.output / "documents.jsonl", documents)
    counts = {split: count([d for d in documents if d.split == split]) for split in SPLITS}
    job.report({split: {what: n for what, n in own.items() if n} for split, own in counts.items()})
