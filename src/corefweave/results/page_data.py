"""What the page is given. Its script shows all of it as text, never as markup."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow.compute as pc

from corefweave.results.labels import shortened
from corefweave.results.quotes import quotes_by_date
from corefweave.results.reasons import shared_by_events
from corefweave.results.result import Result
from corefweave.results.store.rows import rows_at, rows_of
from corefweave.results.store.store import Store
from corefweave.results.tables import as_text, column_named, title_of, user_columns
from corefweave.storage.columns import Column
from corefweave.storage.paging import paged_array

LONGEST_COLUMN = 200
LEADING = 7  # of each type: the rows of a card, and one that shows that there are more
_SHOWN_APART = {"title", "headline", "url", "link", "date"}
_FLAGS = {"isMinor": "is_minor", "isInferred": "is_when_inferred", "isNamed": "is_named"}

Columns = dict[str, Any]


class PageData:
    """Chains, mentions and links go by column, which parses far faster than an object each.
    Documents are in the order of their dates, and everything refers to the rest by its place.
    Long columns are iterators, which are written as arrays and never held as Python's objects."""

    def __init__(self, result: Result) -> None:
        self._result, self._store = result, (store := result.store)
        self._is_listed = _listed(store)
        self._chains = paged_array(np.flatnonzero(self._is_listed))
        self._chain_places = paged_array(np.cumsum(self._is_listed) - 1)
        self._mentions = paged_array(store.listing[self._is_listed[store.chain_of[store.listing]]])
        places = np.zeros(len(store.mentions), np.int32)
        places[self._mentions] = np.arange(len(self._mentions))
        self._mention_places = paged_array(places)

    def first_screen(self) -> dict[str, Any]:
        result, store = self._result, self._store
        documents = [store.inputs[row] for row in store.by_date]
        places = {document.id: place for place, document in enumerate(documents)}
        major = self._chains[~store.chains["is_minor"].to_numpy()[self._chains]]
        sorts, counts = rows_at(store.chains, major, "kind", "type", "is_named"), Counter[tuple]()
        leading = []
        for row, sort in zip(major.data, sorts, strict=True):
            counts[sort] += 1
            leading += [row] * (counts[sort] <= LEADING)
        return {
            "documents": [
                {"id": d.id, "title": title_of(d), "date": store.dates[row]}
                | {"source": column_named(d, "source")}
                for d, row in zip(documents, store.by_date, strict=True)
            ],
            "stories": [
                {"id": s.id, "title": s.title, "duplicates": len(s.duplicates)}
                | {"documents": [places[name] for name in s.documents]}
                for s in result.stories
            ],
            "chains": self._chain_columns(np.array(leading, int)),
            "hasTypes": bool(store.chains["type"].is_valid().to_numpy()[self._chains].any()),
            "pronouns": list(store.language.pronouns),
            "applied": result.ledger.followed,
            "successors": list(result.successors.items()),
        }

    def tables(self) -> Iterator[tuple[str, Columns]]:
        """What every other view needs, one at a time to save memory."""
        store = self._store
        pairs = np.stack([store.includes[end].to_numpy() for end in ("whole", "part")], axis=1)
        includes = self._chain_places[store.chain_of[pairs]].tolist()
        quotes = (
            (int(self._mention_places[n]), a, b) for n, a, b in rows_of(quotes_by_date(store))
        )
        yield "chains", self._chain_columns(self._chains) | {"includes": includes}
        yield "mentions", self._mention_columns() | {"quotes": quotes}
        yield "links", self._link_columns()
        layouts = map(store.layout, store.by_date)
        starts = ([at.starts[sentence.start] for sentence in at.sentences] for at in layouts)
        yield "layout", {"sentences": starts}

    def texts(self, places: slice) -> list[dict[str, Any]]:
        return list(map(self._text, self._store.by_date[places]))

    def _text(self, row: int) -> dict[str, Any]:
        document, (starts, ends, sentences) = self._store.inputs[row], self._store.layout(row)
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
                starts[first]
                for first in (sentence.start for sentence in sentences)
                if not first or "\n" in document.text[ends[first - 1] : starts[first]]
            ],
        }

    def _chain_columns(self, rows: np.ndarray) -> Columns:
        store, plain = self._store, ("id", "label", "type", "when", "confidence")
        flags = {"isEvent": store.chains_with("kind", "event")}
        flags |= {key: store.chains[flag].to_numpy() for key, flag in _FLAGS.items()}
        places = self._chain_places.data
        return {
            **{key: chain.from_iterable(rows_at(store.chains, rows, key)) for key in plain},
            **{key: iter(mask[rows].view(np.uint8).data) for key, mask in flags.items()},
            "documents": iter(store.document_counts[rows].data),
            "parties": (
                [places[n] for n in dict.fromkeys((*participants, place)) if n is not None] or None
                for participants, place in rows_at(store.chains, rows, "participants", "place")
            ),
        }

    def _mention_columns(self) -> Columns:
        """They have their own wordings, so that chains are searched without the texts."""
        store, mentions, wordings = (
            self._store,
            self._mentions,
            Column(self._store.texts(self._mentions)),
        )
        starts, ends = (store.mentions[edge].to_numpy()[mentions] for edge in ("start", "end"))
        counts = np.bincount(store.document_of[mentions], minlength=len(store.inputs))
        return {
            "start": iter(starts.data),
            "length": iter((ends - starts).data),
            "chain": iter(self._chain_places[store.chain_of[mentions]].data),
            "wording": iter(wordings.codes),
            "wordings": wordings.distinct,
            "counts": counts[store.by_date].tolist(),
        }

    def _link_columns(self) -> Columns:
        links, places = self._store.links, self._chain_places
        sources = pc.unique(links["source"]).sort()
        lengths = (pc.list_value_length(links[name]).to_numpy() for name in ("bridge", "path"))
        read = np.flatnonzero(np.add(*lengths))
        readings = links.select(["bridge", "path"]).take(read).to_pylist()
        ends = {end: self._mention_places[links[end].to_numpy()] for end in ("first", "second")}
        return {
            **{end: iter(mentions.data) for end, mentions in ends.items()},
            "score": iter((100 * links["score"].to_numpy()).round().astype(np.int32).data),
            "source": iter(pc.index_in(links["source"], sources).to_numpy().data),
            "sources": sources.to_pylist(),
            "readings": dict(zip(read.tolist(), readings, strict=True)),
            "shared": (
                (link, [int(places[n]) for n in chains if self._is_listed[n]], day)
                for link, chains, day in shared_by_events(self._store)
            ),
        }


def _listed(store: Store) -> np.ndarray:
    """A mask. Of the lone mentions, which are most chains, it marks only names, speakers, corrected
    ones, and events with their parties."""
    chains, is_typed = store.chains, store.chains["type"].is_valid().to_numpy()
    is_named, is_minor = (chains[flag].to_numpy() for flag in ("is_named", "is_minor"))
    is_told = (store.sizes > 1) | (store.chains_with("kind", "event") & is_typed & ~is_minor)
    is_told |= chains["correction"].is_valid().to_numpy()
    wanted = is_told | (is_typed & is_named)
    for mentions in (store.quotes["speaker"], store.includes["whole"], store.includes["part"]):
        wanted[store.chain_of[mentions.to_numpy()]] = True
    told = chains.select(["participants", "place"]).filter(is_told)
    for parties in (pc.list_flatten(told["participants"]), told["place"].drop_null()):
        wanted[parties.to_numpy()] = True
    return wanted
