"""RuCoCo's markup: a JSON file per text, with `entities` and `includes`."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from corefweave.documents import Document, Mention, Span
from corefweave.storage.files import file_names, write_json


class _Markup(BaseModel, extra="allow"):
    text: str
    entities: list[list[Span]] = []
    includes: list[list[NonNegativeInt]] = []


def from_markup(name: str, content: Any) -> Document:
    """Without any entity a text counts as unlabelled, and its mentions are still to be found."""
    markup = _Markup.model_validate(content)
    record = {**(markup.model_extra or {}), "id": name, "text": markup.text}
    if any(child >= len(markup.entities) for parts in markup.includes for child in parts):
        raise ValueError("'includes' names an entity that 'entities' does not have")
    if markup.entities:
        record["mentions"] = [
            Mention(start=start, end=end, kind="entity", chain=f"{name}/{number}")
            for number, spans in enumerate(markup.entities)
            for start, end in spans
        ]
        record["includes"] = {
            f"{name}/{number}": [f"{name}/{child}" for child in children]
            for number, children in enumerate(markup.includes)
            if children
        }
    return Document.model_validate(record)


def to_markup(document: Document) -> dict[str, Any]:
    chains: dict[str | None, list[Span]] = {}
    for mention in sorted(document.mentions or (), key=lambda m: (m.start, m.end)):
        chains.setdefault(mention.chain, []).append((mention.start, mention.end))
    numbers = {chain: number for number, chain in enumerate(chains)}
    includes = document.includes or {}
    return {
        "entities": list(chains.values()),
        "includes": [sorted(numbers[c] for c in includes.get(chain or "", ())) for chain in chains],
        "text": document.text,
    }


def write_rucoco(folder: Path, documents: Sequence[Document]) -> None:
    for path, document in markup_files(folder, documents):
        write_json(path, to_markup(document))


def markup_files(folder: Path, documents: Sequence[Document]) -> list[tuple[Path, Document]]:
    """X.txt gets X.txt.json, and also X.json, which is where RuCoCo's scorer looks."""
    named = {document.id: document for document in documents}
    for document in documents:
        named.setdefault(official_name(document.id), document)
    return [(folder / f"{file}.json", named[name]) for name, file in file_names(named).items()]


def official_name(name: str) -> str:
    return name.removesuffix(".txt")


def without_twins(documents: Sequence[Document], wanted: Container[str]) -> list[Document]:
    """Of a text that a folder has under both its names, the one that is not wanted is left out."""
    texts = {document.id: document.text for document in documents}

    def is_twin(document: Document) -> bool:
        names = {official_name(document.id), f"{document.id}.txt"} - {document.id}
        return any(name in wanted and texts.get(name) == document.text for name in names)

    return [document for document in documents if document.id in wanted or not is_twin(document)]
