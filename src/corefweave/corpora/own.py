"""A user's own labelled documents, checked for what training needs."""

from pathlib import Path

from corefweave.documents import SPLITS, Document, check_unique_ids
from corefweave.errors import CorefweaveError
from corefweave.formats.jsonl import read_documents


def read_labelled(path: Path) -> list[Document]:
    documents = read_documents(path)
    check_unique_ids(documents)
    for document in documents:
        if document.split not in SPLITS:
            raise CorefweaveError(
                f"{path}: document {document.id!r} needs a 'split' of train, dev or test, not "
                f"{document.split!r}. Keep all the documents on one story in one split."
            )
        if document.mentions is None or any(m.chain is None for m in document.mentions):
            raise CorefweaveError(
                f"{path}: document {document.id!r} needs 'mentions', each with a 'chain'. "
                "A singleton has a chain of its own."
            )
    for split in SPLITS:
        if not any(document.mentions for document in documents if document.split == split):
            raise CorefweaveError(f"{path} has no document with mentions whose 'split' is {split}.")
    return documents
