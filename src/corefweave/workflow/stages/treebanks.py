"""Reading the treebanks that a config section names."""

from corefweave.config import TreebankSettings
from corefweave.corpora.loading import load
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.workflow.context import StageContext


def load_treebanks(context: StageContext, settings: TreebankSettings) -> list[Document]:
    documents = [
        document.model_copy(update={"treebank": name})
        for name in settings.names
        for document in load(name, context.part, context.config.data_dir)
    ]
    known = {getattr(document, "genre", "") for document in documents}
    genres = known if settings.genres is None else set(settings.genres)
    if not genres or genres - known:
        raise CorefweaveError(
            f"{context.part}.genres must be some of {', '.join(sorted(known))}, "
            f"not {settings.genres}."
        )
    return [d for d in documents if d.split != "train" or getattr(d, "genre", "") in genres]
