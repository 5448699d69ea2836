"""Several corpora as one list of documents, each of which names its `corpus`."""

from collections.abc import Iterable, Iterator

from corefweave.corpora.loading import count, load
from corefweave.documents import Document
from corefweave.formats.jsonl import write_documents
from corefweave.workflow.context import StageContext


def read_corpora(context: StageContext, names: Iterable[str]) -> Iterator[Document]:
    for name in names:
        for document in load(name, "corpus", context.config.data_dir):
            yield document.model_copy(update={"corpus": name})


def write_corpora(context: StageContext, documents: list[Document]) -> None:
    write_documents(context.output / "documents.jsonl", documents)
    counts = {name: count(of_corpus) for name, of_corpus in by_corpus(documents).items()}
    context.report(
        {name: {k: n for k, n in of_corpus.items() if n} for name, of_corpus in counts.items()}
    )


def by_corpus(documents: Iterable[Document]) -> dict[str, list[Document]]:
    corpora: dict[str, list[Document]] = {}
    for document in documents:
        corpora.setdefault(getattr(document, "corpus", ""), []).append(document)
    return corpora
