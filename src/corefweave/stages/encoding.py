"""What the encoding stages share."""

from collections.abc import Container

from corefweave.config import EncoderSettings
from corefweave.formats.jsonl import read_documents
from corefweave.stages.job import Job
from corefweave.text.collection import Collection
from corefweave.text.language import DEFAULT, Language
from corefweave.text.vectors import Vectors


def encode(
    job: Job,
    source: str,
    splits: Container[str | None],
    encoder: EncoderSettings,
    language: Language = DEFAULT,
) -> None:
    documents = read_documents(job.input(source) / "documents.jsonl")
    own = job.share([document for document in documents if document.split in splits])
    Vectors(Collection(own, language), encoder, job.scratch)
    keep_vectors(job)


def keep_vectors(job: Job) -> None:
    """They were made in the scratch folder, so that an interrupted job resumes."""
    for path in job.scratch.glob("*/*.safetensors"):
        kept = job.output / path.parent.name / path.name
        kept.parent.mkdir(exist_ok=True)
        kept.unlink(missing_ok=True)
        kept.hardlink_to(path)
