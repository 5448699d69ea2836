"""Cross-document event and entity coreference.

The names below are the public interface. Every module inside the package is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corefweave.api import resolve
    from corefweave.documents import Document, Mention
    from corefweave.errors import CorefweaveError
    from corefweave.formats.jsonl import read_documents, write_documents
    from corefweave.scoring.protocol import score

__all__ = [
    "CorefweaveError",
    "Document",
    "Mention",
    "read_documents",
    "resolve",
    "score",
    "write_documents",
]

# Imported on first use, so that the command line and the Snakefile start without torch.
_HOMES = {
    "CorefweaveError": "errors",
    "Document": "documents",
    "Mention": "documents",
    "read_documents": "formats.jsonl",
    "resolve": "api",
    "score": "scoring.protocol",
    "write_documents": "formats.jsonl",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'corefweave' has no attribute {name!r}")
    return getattr(import_module(f"corefweave.{_HOMES[name]}"), name)
