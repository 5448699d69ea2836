"""Reading the labelled corpus that a config section names."""

from pathlib import Path

from corefweave.config import CorpusSettings
from corefweave.corpora.loading import count, load
from corefweave.corpora.own import read_labelled
from corefweave.documents import SPLITS, Document
from corefweave.formats.jsonl import write_documents
from corefweave.workflow.context import StageContext


def read_corpus(settings: CorpusSettings, role: str, data_dir: Path | None) -> list[Document]:
    return read_labelled(settings.path) if settings.path else load(settings.name, role, data_dir)


def write_corpus(context: StageContext, settings: CorpusSettings) -> None:
    documents = read_corpus(settings, context.part, context.config.data_dir)
    write_documents(context.output / "documents.jsonl", documents)
    counts = {split: count([d for d in documents if d.split == split]) for split in SPLITS}
    context.report(
        {split: {what: n for what, n in own.items() if n} for split, own in counts.items()}
    )
