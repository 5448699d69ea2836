"""What the encoding stages share."""

from collections.abc import Container

from corefweave.config import EncoderSettings
from corefweave.encoders.vectors import Vectors
from corefweave.formats.jsonl import read_documents
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH, Language
from corefweave.workflow.context import StageContext


def encode(
    context: StageContext,
    source: str,
    splits: Container[str | None],
    encoder: EncoderSettings,
    language: Language = ENGLISH,
) -> None:
    documents = read_documents(context.input(source) / "documents.jsonl")
    own = context.share([document for document in documents if document.split in splits])
    Vectors(Collection(own, language), encoder, context.scratch)
    keep_vectors(context)


def keep_vectors(context: StageContext) -> None:
    """They were made in the scratch folder, so that an interrupted job resumes."""
    for path in context.scratch.glob("*/*.safetensors"):
        kept = context.output / path.parent.name / path.name
        kept.parent.mkdir(exist_ok=True)
        kept.unlink(missing_ok=True)
        kept.hardlink_to(path)
