"""RuCoCo (Dobrovolskii et al. 2022): a JSON file per text, with `entities` and `includes`."""

import hashlib
import json
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from pydantic import BaseModel, NonNegativeInt

from corefweave.documents import Document, Mention, Span


class _Markup(BaseModel, extra="allow"):
    text: str
    entities: list[list[Span]] = []
    includes: list[list[NonNegativeInt]] = []


def read(archive: Path) -> list[Document]:
    """The corpus has no public test set, so a hash of each file's name makes the split."""
    documents = []
    with ZipFile(archive) as files:
        for path in map(PurePosixPath, sorted(files.namelist())):
            if path.suffix == ".json" and not path.name.startswith("."):
                share = int(hashlib.sha256(path.name.encode()).hexdigest(), 16) % 20
                split = {0: "test", 1: "dev"}.get(share, "train")
                markup = {**json.loads(files.read(str(path))), "split": split}
                documents.append(from_markup(path.stem, markup))
    return documents


def from_markup(name: str, content: Any) -> Document:
    """Without any entity a text counts as unlabelled, and its mentions are still to be found."""
    markup = _Markup.model_validate(content)
    record = {**(markup.model_extra or {}), "id": name, "text": markup.text}
    if any(child >= len(markup.entities) for own in markup.includes for child in own):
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
