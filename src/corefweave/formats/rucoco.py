"""RuCoCo's markup: a JSON file per text, with `entities` and `includes`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from corefweave.documents import Document, Mention, Span
from corefweave.storage.files import file_name, write_json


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


def write_rucoco(folder: Path, documents: Iterable[Document]) -> None:
    for document in documents:
        write_json(markup_file(folder, document), to_markup(document))


def markup_file(folder: Path, document: Document) -> Path:
    return folder / f"{file_name(document.id)}.json"
