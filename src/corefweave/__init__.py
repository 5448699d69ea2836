"""Cross-document event and entity coreference.

The names below are the public interface. Every module inside the package is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corefweave.api import Model, load
    from corefweave.documents import Document, Mention
    from corefweave.errors import CorefweaveError
    from corefweave.formats.jsonl import read_documents, write_documents
    from corefweave.results.chains import Chain, ChainMention
    from corefweave.results.changes import Change
    from corefweave.results.resolution import Resolution
    from corefweave.results.stories import Story
    from corefweave.scoring.protocol import score
    from corefweave.spacy_component import link_docs

__all__ = [
    "Chain",
    "ChainMention",
    "Change",
    "CorefweaveError",
    "Document",
    "Mention",
    "Model",
    "Resolution",
    "Story",
    "link_docs",
    "load",
    "read_documents",
    "score",
    "write_documents",
]

# Imported on first use, so that the command line and the Snakefile start without torch.
_HOMES = {
    "Chain": "results.chains",
    "ChainMention": "results.chains",
    "Change": "results.changes",
    "CorefweaveError": "errors",
    "Document": "documents",
    "Mention": "documents",
    "Model": "api",
    "Resolution": "results.resolution",
    "Story": "results.stories",
    "link_docs": "spacy_component",
    "load": "api",
    "read_documents": "formats.jsonl",
    "score": "scoring.protocol",
    "write_documents": "formats.jsonl",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'corefweave' has no attribute {name!r}")
    return getattr(import_module(f"corefweave.{_HOMES[name]}"), name)
