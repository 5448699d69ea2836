"""Download or find the discourse treebank, and keep the genres that may be trained on."""

from corefweave.errors import CorefweaveError
from corefweave.formats.corpora import load
from corefweave.formats.jsonl import write_documents
from corefweave.stages.job import Job


def build(job: Job) -> None:
    settings = job.config.treebank
    documents = load(settings.name, "treebank", job.config.data_dir)
    known = {getattr(document, "genre", "") for document in documents}
    genres = known if settings.genres is None else set(settings.genres)
    if not genres or genres - known:
        raise CorefweaveError(
            f"treebank.genres must be some of {', '.join(sorted(known))}, not {settings.genres}."
        )
    kept = [d for d in documents if d.split != "train" or getattr(d, "genre", "") in genres]
    write_documents(job.output / "documents.jsonl", kept)
