"""The tables of a store. They refer to documents, mentions and chains by row."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from corefweave.storage.columns import batches
from corefweave.storage.paging import paged_pieces

_NUMBER, _STRING, _FLAG = pa.int32(), pa.large_string(), pa.bool_()  # a column may pass 2 GB
_NUMBERS, _STRINGS, _HASHES = pa.list_(_NUMBER), pa.list_(_STRING), pa.list_(pa.uint32())
_SPAN = {"start": _NUMBER, "end": _NUMBER}

PARTIES = "participants", "agents", "patients"  # an event's lists of chains
DOCUMENTS = {
    "date": pa.date32(),
    "story": _NUMBER,
    "original": _NUMBER,  # the document that it mostly repeats, or else itself
    "headline": _STRING,  # as a story's title
    "unread": pa.list_(pa.struct(_SPAN | {"reason": _STRING})),
    "word_starts": _NUMBERS,
    "word_ends": _NUMBERS,
    "sentence_starts": _NUMBERS,  # in words
    "terms": _HASHES,
    "marks": _HASHES,
}
MENTIONS = {  # by document, and then by span
    "document": _NUMBER,
    **_SPAN,
    "chain": _NUMBER,
    "first_word": _NUMBER,
    "last_word": _NUMBER,
    "sentence_start": _NUMBER,
    "sentence_end": _NUMBER,
    "name": _STRING,  # by which a later document finds it
    "day": _STRING,  # of an event, as its own sentence gives it
}
RECORD = {  # the fields of a `Chain` that its mentions do not give
    **dict.fromkeys(["id", "kind", "label"], _STRING),
    "confidence": pa.float64(),
    **dict.fromkeys(["type", "external_id", "when"], _STRING),
    "place": _NUMBER,
    "evidence": _NUMBER,  # a mention in that sentence
    **dict.fromkeys(PARTIES, _NUMBERS),
    **dict.fromkeys(["is_when_inferred", "is_minor"], _FLAG),
}
CHAINS = RECORD | {
    "is_named": _FLAG,
    "correction": pa.struct({"label": _STRING, "type": _STRING}),  # null if no correction names it
    "listed": _STRING,  # the name of its row in the user's table of names
}
LINKS = {
    "first": _NUMBER,
    "second": _NUMBER,
    "score": pa.float64(),
    "source": _STRING,
    "bridge": _STRINGS,
    "path": _STRINGS,
}
INCLUDES = {"whole": _NUMBER, "part": _NUMBER}
ROLES = {"event": _NUMBER, "party": _NUMBER, "role": _STRING}
QUOTES = {"speaker": _NUMBER, **_SPAN}
REPLACEMENTS = {"mention": _NUMBER, **_SPAN, "words": _STRING}  # of pronouns

TABLES = {
    "documents": DOCUMENTS,
    "mentions": MENTIONS,
    "chains": CHAINS,
    "links": LINKS,
    "includes": INCLUDES,
    "roles": ROLES,
    "quotes": QUOTES,
    "replacements": REPLACEMENTS,
}


def table_of(rows: Iterable[Sequence[Any]], columns: dict[str, pa.DataType]) -> pa.Table:
    return paged_pieces((piece_of(some, columns) for some in batches(rows)), pa.schema(columns))


def piece_of(rows: Iterable[Sequence[Any]], columns: dict[str, pa.DataType]) -> pa.Table:
    """For a few rows, which stay in memory."""
    values = [*zip(*rows, strict=True)] or [()] * len(columns)
    return pa.table(dict(zip(columns, values, strict=True)), pa.schema(columns))
