"""Filling the page with its data. The script shows all of it as text, never as markup."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from corefweave.components.state import State
from corefweave.results.chains import Chain
from corefweave.results.tables import as_text, user_columns
from corefweave.storage.files import replacing

FOLDER = Path(__file__).parent


def write_page(
    path: Path, state: State, names: Sequence[str], order: Sequence[int], chains: Sequence[Chain]
) -> None:
    """`names` has each mention's chain, and `order` the mentions as they are to be listed."""
    script, style, page = (
        (FOLDER / name).read_text(encoding="utf-8") for name in ("page.js", "page.css", "page.html")
    )
    data = json.dumps(_data(state, names, order, chains), ensure_ascii=False, separators=(",", ":"))
    content = Template(page).substitute(
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
        data=data.replace("<", "\\u003c"),  # so that no text can close the element
    )
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode())


def _data(
    state: State, names: Sequence[str], order: Sequence[int], chains: Sequence[Chain]
) -> dict[str, Any]:
    """Mentions and links go by column, which parses far faster than an object each."""
    collection, links, includes = state.collection, state.links, state.includes
    chain_numbers = {chain.id: number for number, chain in enumerate(chains)}
    rows = {mention: row for row, mention in enumerate(order)}
    mentions = [collection.mentions[mention] for mention in order]
    sources = sorted(set(links.source))
    return {
        "documents": [
            {
                "id": d.id,
                "text": d.text,
                "columns": {
                    k: as_text(v) for k, v in user_columns(d).items() if v not in (None, "")
                },
                "sentences": [collection.sentences[number].offsets[0] for number in numbers],
            }
            for d, numbers in zip(collection.documents, collection.document_sentences, strict=True)
        ],
        "chains": {
            "id": [chain.id for chain in chains],
            "label": [chain.label for chain in chains],
            "isEvent": [int(chain.kind == "event") for chain in chains],
            "documents": [len(chain.documents) for chain in chains],
            "confidence": [chain.confidence for chain in chains],
            "dates": [
                " to ".join(
                    sorted({str(day) for day in (chain.first_date, chain.last_date) if day})
                )
                for chain in chains
            ],
            "wordings": [
                "\n".join(sorted({" ".join(m.text.lower().split()) for m in chain.mentions}))
                for chain in chains
            ],
        },
        "mentions": {
            "document": [mention.document for mention in mentions],
            "start": [mention.span[0] for mention in mentions],
            "end": [mention.span[1] for mention in mentions],
            "chain": [chain_numbers[names[mention]] for mention in order],
        },
        "links": {
            "first": [rows[mention] for mention in links["first"]],
            "second": [rows[mention] for mention in links["second"]],
            "score": [round(score, 2) for score in links.score],
            "source": [sources.index(source) for source in links.source],
        },
        "sources": sources,
        "readings": {
            number: {"bridge": bridge, "path": path}
            for number, (bridge, path) in enumerate(zip(links.bridge, links.path, strict=True))
            if bridge or path
        },
        "includes": [[chain_numbers[names[mention]] for mention in pair] for pair in includes],
    }
