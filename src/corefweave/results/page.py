"""Filling the page with its data. The script shows all of it as text, never as markup."""

import base64
import hashlib
from collections.abc import Container, Mapping, Sequence
from datetime import date
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from pydantic_core import to_json

from corefweave.components.state import State
from corefweave.results.chains import Chain
from corefweave.results.corrections import Correction
from corefweave.results.labels import shortened
from corefweave.results.quotes import Quote
from corefweave.results.reasons import shared_by_events
from corefweave.results.stories import Story
from corefweave.results.tables import as_text, column_named, title_of, user_columns
from corefweave.text.collection import Collection

ASSETS = Path(__file__).with_suffix(".assets")
SCRIPTS = "data elements filters timeline overview reasons chain article search marks main".split()
LONGEST_COLUMN = 200
_SHOWN_APART = {"title", "headline", "url", "link", "date"}


class PageContent(NamedTuple):
    state: State
    names: Sequence[str]  # each mention's chain
    order: Sequence[int]  # the documents as they are to be listed
    chains: Sequence[Chain]
    named: Container[str]
    stories: Sequence[Story]
    dates: Mapping[str, date]
    quotes: Sequence[Quote]
    corrections: Sequence[Correction]
    successors: Mapping[str, str]


def write_page(path: Path, content: PageContent) -> None:
    state, order = content.state, content.order
    page, style, *scripts = (
        (ASSETS / name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", *(f"{name}.js" for name in SCRIPTS))
    )
    script = "\n".join(['"use strict";', *scripts])
    rows = {state.collection.documents[number].id: row for row, number in enumerate(order)}
    whole = state.collection.whole()
    data = {
        "documents": [_document(whole, number, content.dates) for number in order],
        "stories": [
            {"id": s.id, "title": s.title, "duplicates": len(s.duplicates)}
            | {"documents": [rows[name] for name in s.documents]}
            for s in content.stories
        ],
        "pronouns": list(state.collection.language.pronouns),
        "applied": [c.model_dump(exclude_none=True, exclude={"note"}) for c in content.corrections],
        "successors": list(content.successors.items()),
        **_columns(content, _listed(content)),
    }
    html = Template(page).substitute(
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
        data=to_json(data)
        .decode()
        .replace("<", "\\u003c"),  # so that no text can close the element
    )
    path.write_bytes(html.encode())


def _document(collection: Collection, number: int, dates: Mapping[str, date]) -> dict[str, Any]:
    document, run = collection.documents[number], collection.document_sentences[number]
    url = column_named(document, "url", "link").strip()
    starts = [collection.sentences[sentence].offsets[0] for sentence in run]
    return {
        "id": document.id,
        "text": document.text,
        "title": title_of(document),
        "date": dates.get(document.id),
        "source": column_named(document, "source"),
        "url": url if url.lower().startswith(("http://", "https://")) else None,
        "columns": {
            name: shortened(as_text(value), LONGEST_COLUMN)
            for name, value in user_columns(document).items()
            if value not in (None, "") and name.lower() not in _SHOWN_APART
        },
        "sentences": starts,
        "paragraphs": [
            start
            for place, (sentence, start) in enumerate(zip(run, starts, strict=True))
            if not place
            or "\n" in document.text[collection.sentences[sentence - 1].ends[-1] : start]
        ],
        "mentions": len(collection.document_mentions[number]),
    }


def _listed(content: PageContent) -> list[Chain]:
    """Of the lone mentions, which are most chains, only names, speakers, corrected ones, and events
    with their parties."""
    state, names, chains = content.state, content.names, content.chains
    wanted = {chain.id for chain in chains if chain.type and chain.id in content.named}
    marked = {tuple(place) for correction in content.corrections for place in correction.places}
    keys = state.collection.mention_keys() if marked else []
    wanted.update(name for name, key in zip(names, keys, strict=False) if key[:3] in marked)
    wanted.update(names[quote.speaker] for quote in content.quotes)
    wanted.update(names[mention] for pair in state.includes for mention in pair)
    for chain in chains:
        if chain.mentions[1:] or (chain.kind == "event" and chain.type and not chain.is_minor):
            wanted.update(filter(None, (chain.id, chain.place, *chain.participants)))
    return [chain for chain in chains if chain.id in wanted]


def _columns(content: PageContent, chains: Sequence[Chain]) -> dict[str, Any]:
    """Chains, mentions and links go by column, which parses far faster than an object each."""
    state, names, order = content.state, content.names, content.order
    collection, links = state.collection, state.links
    numbers = {chain.id: number for number, chain in enumerate(chains)}
    listing = [mention for number in order for mention in collection.document_mentions[number]]
    rows = {mention: row for row, mention in enumerate(listing)}
    spans = [collection.mentions[mention].span for mention in listing]
    sources = {source: number for number, source in enumerate(sorted(set(links.source)))}
    return {
        "chains": {
            **{
                field: [getattr(chain, field) for chain in chains]
                for field in ("id", "label", "type", "when", "confidence")
            },
            "isEvent": [int(chain.kind == "event") for chain in chains],
            "isMinor": [int(chain.is_minor) for chain in chains],
            "isInferred": [int(chain.is_when_inferred) for chain in chains],
            "isNamed": [int(chain.id in content.named) for chain in chains],
            "documents": [len(chain.documents) for chain in chains],
            "parties": [
                [numbers[name] for name in dict.fromkeys((*c.participants, c.place)) if name]
                or None
                for c in chains
            ],
        },
        "mentions": {
            "start": [start for start, _ in spans],
            "length": [end - start for start, end in spans],
            "chain": [numbers.get(names[mention], -1) for mention in listing],
        },
        "links": {
            **{end: [rows[n] for n in links[end].tolist()] for end in ("first", "second")},
            "score": [round(100 * score) for score in links.score.tolist()],
            "source": [sources[source] for source in links.source.tolist()],
        },
        "sources": list(sources),
        "readings": {
            number: {"bridge": bridge, "path": path}
            for number, (bridge, path) in enumerate(zip(links.bridge, links.path, strict=True))
            if bridge or path
        },
        "shared": {
            link: {"parties": [numbers[c] for c in parties if c in numbers], "day": day}
            for link, parties, day in shared_by_events(state, names, content.dates)
        },
        "quotes": [(rows[speaker], start, end) for speaker, start, end in content.quotes],
        "includes": [[numbers[names[mention]] for mention in pair] for pair in state.includes],
    }
