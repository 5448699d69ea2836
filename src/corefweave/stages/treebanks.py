"""Reading the treebanks that a config section names."""

from corefweave.config import TreebankSettings
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.corpora import load
from corefweave.stages.job import Job


def load_treebanks(job: Job, settings: TreebankSettings) -> list[Document]:
    documents = [
        document.model_copy(update={"treebank": name})
        for name in settings.names
        for document in load(name, job.part, job.config.data_dir)
    ]
    known = {getattr(document, "genre", "") for document in documents}
    genres = known if settings.genres is None else set(settings.genres)
    if not genres or genres - known:
        raise CorefweaveError(
            f"{job.part}.genres must be some of {', '.join(sorted(known))}, not {settings.genres}."
        )
    return [d for d in documents if d.split != "train" or getattr(d, "genre", "") in genres]
