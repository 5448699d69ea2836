"""From what a run has found in some documents to their rows in a store."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corefweave.components.links import renumbered
from corefweave.components.state import State
from corefweave.documents import Document
from corefweave.results.describing import Descriptions
from corefweave.results.listing import Listed
from corefweave.results.quotes import find_quotes
from corefweave.results.rewriting import Rewriter
from corefweave.results.store import keys, schemas
from corefweave.results.store.rows import with_column
from corefweave.results.store.schemas import table_of
from corefweave.results.store.store import Store
from corefweave.results.stories import headline
from corefweave.storage.columns import Column
from corefweave.storage.paging import paged_columns
from corefweave.text.collection import Collection, unread_spans


class Entry(NamedTuple):
    """A document that gets a row."""

    number: int  # in the collection
    row: int
    given: Document
    date: date | None
    story: int | None
    original: int  # a row


def tabulate(
    state: State,
    entries: Sequence[Entry],
    rows: np.ndarray,
    chain_of: np.ndarray,
    described: Descriptions,
    listed: Listed,
) -> Store:
    """`rows` and `chain_of` have each mention's row and chain. The store gets all the state's links
    and the `described` chains. Its other tables have only what lies in the `entries`."""
    collection, whole, row = state.collection, state.collection.whole(), rows.data
    order = [entry.number for entry in entries]
    is_entered, days = np.zeros(len(rows), bool), described.days
    for number in order:
        is_entered[collection.document_mentions[number]] = True
    found_by, rewriter = _lookup_names(state, listed), Rewriter(state, chain_of, described)
    chain = chain_of.data
    mentions = (
        (entry.row, *collection.mentions[n].span, chain[n], *place, found_by[n], days[n])
        for entry in entries
        for n, place in _places(collection, whole, entry.number)
    )
    # Sorted, since shards give them in an order of their own.
    includes = sorted((row[a], row[b]) for a, b in state.includes if is_entered[a])
    quotes = ((row[speaker], *span) for speaker, *span in find_quotes(state, order))
    edits = ((row[n], *edit) for number in order for n, *edit in rewriter.edits(number))
    evidence = pc.take(rows.astype(np.int32), described.chains["evidence"])
    return Store(
        collection.language,
        [entry.given for entry in entries],
        table_of((_document(collection, whole, entry) for entry in entries), schemas.DOCUMENTS),
        table_of(mentions, schemas.MENTIONS),
        with_column(described.chains, "evidence", evidence),
        _links(renumbered(state.links, rows)),
        table_of(includes, schemas.INCLUDES),
        _roles(described.roles, is_entered, rows),
        table_of(quotes, schemas.QUOTES),
        table_of(edits, schemas.REPLACEMENTS),
    )


def _links(links: pd.DataFrame) -> pa.Table:
    columns = (pa.array(links[name], kind) for name, kind in schemas.LINKS.items())
    return paged_columns(columns, pa.schema(schemas.LINKS))


def _roles(roles: pa.Table, is_entered: np.ndarray, rows: np.ndarray) -> pa.Table:
    roles = roles.filter(is_entered[roles["event"].to_numpy()]).sort_by("event")
    ends = (pa.array(rows[roles[end].to_numpy()], pa.int32()) for end in ("event", "party"))
    return paged_columns([*ends, roles["role"]], roles.schema)


def _lookup_names(state: State, listed: Listed) -> Sequence[str | None]:
    """All the wordings of a row in the user's table go by that row's name."""
    names = keys.mention_names(state)
    if not listed:
        return names
    found = zip(state.collection.mention_keys(), names, strict=True)
    return Column(listed[key].name if key in listed else name for key, name in found)


def _document(collection: Collection, whole: Collection, entry: Entry) -> tuple:
    sentences = [whole.sentences[number] for number in whole.document_sentences[entry.number]]
    unread = unread_spans(collection.documents[entry.number])
    return (
        entry.date,
        entry.story,
        entry.original,
        headline(entry.given, collection, entry.number),
        [span._asdict() for span in unread],
        np.fromiter((start for sentence in sentences for start in sentence.offsets), np.int32),
        np.fromiter((end for sentence in sentences for end in sentence.ends), np.int32),
        [*accumulate((len(sentence.words) for sentence in sentences), initial=0)][:-1],
        np.array(keys.terms(collection, entry.number), np.uint32),
        keys.marks(sentences, unread),
    )


def _places(
    collection: Collection, whole: Collection, document: int
) -> Iterator[tuple[int, tuple]]:
    """Each mention, with its first and last word among all the document's, and the span of the
    sentence that was read."""
    run = whole.document_sentences[document]
    firsts = [*accumulate((len(whole.sentences[number].words) for number in run), initial=0)]
    for number in collection.document_mentions[document]:
        mention, read = (
            whole.mentions[number],
            collection.sentences[collection.mentions[number].sentence],
        )
        first = firsts[mention.sentence - run.start]
        words = first + mention.words.start, first + mention.words.stop - 1
        yield number, (*words, read.offsets[0], read.ends[-1])
