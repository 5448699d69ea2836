"""What the page is given. Its script shows all of it as text, never as markup."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from corefweave.components.groups import grouped
from corefweave.results.chains import Chain
from corefweave.results.findings import Findings
from corefweave.results.labels import shortened
from corefweave.results.reasons import shared_by_events
from corefweave.results.tables import as_text, column_named, title_of, user_columns

LONGEST_COLUMN = 200
LEADING = 7  # of each type: the rows of a card, and one that shows that there are more
_SHOWN_APART = {"title", "headline", "url", "link", "date"}

Columns = dict[str, Any]


class PageData:
    """Chains, mentions and links go by column, which parses far faster than an object each.
    Documents are in the order of their dates, and everything refers to the rest by its row."""

    def __init__(self, found: Findings) -> None:
        self._found, self._whole = found, found.collection.whole()
        self._chains = _listed(found)
        self._chain_rows = {chain.id: row for row, chain in enumerate(self._chains)}
        listing = (n for n in found.listing if found.names[n] in self._chain_rows)
        self._mention_rows = {mention: row for row, mention in enumerate(listing)}

    def first_screen(self) -> dict[str, Any]:
        found = self._found
        documents = [found.collection.documents[number] for number in found.by_date]
        rows = {document.id: row for row, document in enumerate(documents)}
        kinds = grouped(
            (chain for chain in self._chains if not chain.is_minor),
            lambda chain: (chain.kind, chain.type, chain.id in found.named),
        )
        leading = {chain.id for chains in kinds.values() for chain in chains[:LEADING]}
        return {
            "documents": [
                {"id": d.id, "title": title_of(d), "date": found.dates.get(d.id)}
                | {"source": column_named(d, "source")}
                for d in documents
            ],
            "stories": [
                {"id": s.id, "title": s.title, "duplicates": len(s.duplicates)}
                | {"documents": [rows[name] for name in s.documents]}
                for s in found.stories
            ],
            "chains": self._chain_columns([c for c in self._chains if c.id in leading]),
            "hasTypes": any(chain.type for chain in self._chains),
            "pronouns": list(found.collection.language.pronouns),
            "applied": [c.model_dump(exclude_none=True, exclude={"note"}) for c in found.followed],
            "successors": list(found.successors.items()),
        }

    def tables(self) -> Iterator[tuple[str, Columns]]:
        """What every other view needs, one at a time to save memory."""
        found, whole = self._found, self._whole
        includes = [[self._chain_rows[found.names[n]] for n in p] for p in found.state.includes]
        quotes = [(self._mention_rows[speaker], start, end) for speaker, start, end in found.quotes]
        yield "chains", self._chain_columns(self._chains) | {"includes": includes}
        yield "mentions", self._mention_columns() | {"quotes": quotes}
        yield "links", self._link_columns()
        runs = (whole.document_sentences[number] for number in found.by_date)
        starts = [[whole.sentences[number].offsets[0] for number in run] for run in runs]
        yield "layout", {"sentences": starts}

    def texts(self, rows: slice) -> list[dict[str, Any]]:
        return list(map(self._text, self._found.by_date[rows]))

    def _text(self, number: int) -> dict[str, Any]:
        document, run = self._whole.documents[number], self._whole.document_sentences[number]
        sentences = [self._whole.sentences[sentence] for sentence in run]
        url = column_named(document, "url", "link").strip()
        return {
            "text": document.text,
            "url": url if url.lower().startswith(("http://", "https://")) else None,
            "columns": {
                name: shortened(as_text(value), LONGEST_COLUMN)
                for name, value in user_columns(document).items()
                if value not in (None, "") and name.lower() not in _SHOWN_APART
            },
            "paragraphs": [
                sentence.offsets[0]
                for before, sentence in zip([None, *sentences], sentences, strict=False)
                if not before or "\n" in document.text[before.ends[-1] : sentence.offsets[0]]
            ],
        }

    def _chain_columns(self, chains: Sequence[Chain]) -> Columns:
        return {
            **{
                field: [getattr(chain, field) for chain in chains]
                for field in ("id", "label", "type", "when", "confidence")
            },
            "isEvent": [int(chain.kind == "event") for chain in chains],
            "isMinor": [int(chain.is_minor) for chain in chains],
            "isInferred": [int(chain.is_when_inferred) for chain in chains],
            "isNamed": [int(chain.id in self._found.named) for chain in chains],
            "documents": [len(chain.documents) for chain in chains],
            "parties": [
                [self._chain_rows[n] for n in dict.fromkeys((*c.participants, c.place)) if n]
                or None
                for c in chains
            ],
        }

    def _mention_columns(self) -> Columns:
        """They have their own wordings, so that chains are searched without the texts."""
        found, wordings = self._found, dict[str, int]()
        mentions = [found.collection.mentions[number] for number in self._mention_rows]
        texts = (found.collection.documents[m.document].text[slice(*m.span)] for m in mentions)
        counts = Counter(mention.document for mention in mentions)
        return {
            "start": [mention.span[0] for mention in mentions],
            "length": [mention.span[1] - mention.span[0] for mention in mentions],
            "chain": [self._chain_rows[found.names[number]] for number in self._mention_rows],
            "wording": [wordings.setdefault(text, len(wordings)) for text in texts],
            "wordings": list(wordings),
            "counts": [counts[number] for number in found.by_date],
        }

    def _link_columns(self) -> Columns:
        found, links, rows = self._found, self._found.state.links, self._chain_rows
        sources = {source: number for number, source in enumerate(sorted(set(links.source)))}
        return {
            **{e: [self._mention_rows[n] for n in links[e].tolist()] for e in ("first", "second")},
            "score": [round(100 * score) for score in links.score.tolist()],
            "source": [sources[source] for source in links.source.tolist()],
            "sources": list(sources),
            "readings": {
                number: {"bridge": bridge, "path": path}
                for number, (bridge, path) in enumerate(zip(links.bridge, links.path, strict=True))
                if bridge or path
            },
            "shared": {
                link: {"parties": [rows[name] for name in parties if name in rows], "day": day}
                for link, parties, day in shared_by_events(found.state, found.names, found.dates)
            },
        }


def _listed(found: Findings) -> list[Chain]:
    """Of the lone mentions, which are most chains, only names, speakers, corrected ones, and events
    with their parties."""
    names, chains = found.names, found.chains
    wanted = {chain.id for chain in chains if chain.type and chain.id in found.named}
    marked = {tuple(place) for correction in found.followed for place in correction.places}
    keys = found.collection.mention_keys() if marked else []
    wanted.update(name for name, key in zip(names, keys, strict=False) if key[:3] in marked)
    wanted.update(names[quote.speaker] for quote in found.quotes)
    wanted.update(names[mention] for pair in found.state.includes for mention in pair)
    for chain in chains:
        if chain.mentions[1:] or (chain.kind == "event" and chain.type and not chain.is_minor):
            wanted.update(filter(None, (chain.id, chain.place, *chain.participants)))
    return [chain for chain in chains if chain.id in wanted]
