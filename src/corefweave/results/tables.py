"""The table of mentions, for programs, and the tables of chains, for spreadsheets."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from corefweave.documents import Document
from corefweave.formats import corefud
from corefweave.formats.xlsx import Table
from corefweave.results.store.rows import pieces_at, rows_at, rows_of
from corefweave.results.store.store import Store
from corefweave.storage.files import replacing
from corefweave.text.collection import UNREAD

LONGEST_HEADLINE = 160  # characters
MENTIONS = {
    **dict.fromkeys(["chain", "label", "kind", "document"], pa.string()),
    **dict.fromkeys(["start", "end"], pa.int64()),
    "text": pa.string(),
}
MENTIONS_PER_PIECE = 20_000
LONGEST_CELL = 2000  # spreadsheets refuse very long cells
MOST_LISTED = 5
_FORMULA_SIGNS = frozenset("=+-@＝＋－＠")
_NO_COLUMNS = corefud.KEY, UNREAD


def user_columns(document: Document) -> dict[str, Any]:
    columns = {k: v for k, v in (document.model_extra or {}).items() if k not in _NO_COLUMNS}
    return columns | ({"split": document.split} if document.split else {})


def _mention_columns(store: Store, mentions: np.ndarray) -> dict[str, pa.Array]:
    """The columns of MENTIONS."""
    chains = store.chains.select(["id", "label", "kind"]).take(store.chain_of[mentions])
    places = store.mentions.select(["document", "start", "end"]).take(mentions)
    return {
        "chain": chains["id"].cast(pa.string()),
        **{name: chains[name].cast(pa.string()) for name in ("label", "kind")},
        "document": store.document_ids.take(places["document"]),
        **{name: places[name].cast(MENTIONS[name]) for name in ("start", "end")},
        "text": pa.array(store.texts(mentions), pa.string(), size=len(mentions)),
    }


def mention_tables(store: Store, mentions: np.ndarray) -> Iterator[pa.Table]:
    """The table in one piece or more. It has each document's own columns, of which one that
    clashes gains the prefix `document_`."""
    extras, own = list(map(user_columns, store.inputs)), dict[str, pa.Array]()
    for key in dict.fromkeys(key for extra in extras for key in extra):
        name = key
        while name in MENTIONS or name in own:
            name = f"document_{name}"
        values = _column([extra.get(key) for extra in extras])
        # A long text would otherwise be copied for every mention.
        is_long = pa.types.is_string(values.type) and values.nbytes > 200 * len(values)
        own[name] = values.dictionary_encode() if is_long else values
    for piece in np.split(mentions, range(MENTIONS_PER_PIECE, len(mentions), MENTIONS_PER_PIECE)):
        columns = _mention_columns(store, piece)
        columns |= {name: values.take(store.document_of[piece]) for name, values in own.items()}
        types = store.chains["type"].take(store.chain_of[piece]).cast(pa.string())
        sentences = pa.array(
            store.texts(piece, "sentence_start", "sentence_end"), pa.string(), size=len(piece)
        )
        for name, added in (("type", types), ("sentence", sentences)):
            while name in columns:  # the user's column keeps its name
                name = f"chain_{name}"
            columns[name] = added
        yield pa.table(columns)


def _column(values: list[Any]) -> pa.Array:
    """Plain values of one type keep it. Any others become text."""
    kinds = {type(value) for value in values if value is not None}
    small = all(abs(value) < 2**53 for value in values if isinstance(value, int))
    if kinds == {bool} or (kinds and kinds <= {int, float} and small):
        return pa.array(values)
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def as_text(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def column_named(document: Document, *names: str) -> str:
    """The user's first column with one of these names, in any case; empty if there is none."""
    columns = user_columns(document).items()
    return next((as_text(value) for key, value in columns if key.lower() in names and value), "")


def chain_table(store: Store, is_shown: np.ndarray) -> Table:
    def is_pronoun(wording: str) -> bool:
        return store.language.is_pronoun(wording) and not wording[1:].isupper()  # "US" is none

    shown = np.flatnonzero(is_shown)
    parties = pieces_at(store.chains.select(["participants", "place"]), shown)
    labels = (row for piece in parties for row in rows_of(store.with_parties(piece, "label")))
    sources = [column_named(document, "source") for document in store.inputs]
    header = (
        "chain kind label size documents first_date last_date confidence wordings sources "
        "document_ids type participants place when independent_documents participant_ids place_id "
        "external_id agent_ids patient_ids evidence when_inferred"
    )
    wordings = (" ".join(text.split()) for text in store.texts(store.members(is_shown)))
    appearances = iter(store.appearances.document[is_shown[store.appearances.chain]].data)
    counts = store.sizes, store.document_counts, store.independent_documents

    def row(chain: dict[str, Any], size: int, count: int, independent: int) -> tuple:
        documents, (participants, place) = list(islice(appearances, count)), next(labels)
        days = [day for document in documents if (day := store.dates[document])]
        return (
            *(chain[key] for key in ("id", "kind", "label")),
            size,
            count,
            min(days, default=None),
            max(days, default=None),
            chain["confidence"],
            _listed(list(islice(wordings, size)), is_pronoun),
            _listed([sources[document] for document in documents if sources[document]]),
            _listed([store.inputs[document].id for document in documents]),
            chain["type"],
            " | ".join(participants),
            place,
            chain["when"],
            independent,
            " | ".join(chain["participants"]),
            chain["place"],
            chain["external_id"],
            " | ".join(chain["agents"]),
            " | ".join(chain["patients"]),
            chain["evidence"],
            int(chain["is_when_inferred"]) if chain["when"] else None,
        )

    chains = store.records(shown)
    return header.split(), map(row, chains, *(column[is_shown].data for column in counts))


def chain_document_table(store: Store, is_shown: np.ndarray) -> Table:
    """All that the chain table's lists of documents and sources leave out."""
    dated = zip(store.inputs, store.dates, strict=True)
    about = [(day, title_of(d), column_named(d, "source")) for d, day in dated]
    chains, documents, counts = (n[is_shown[store.appearances.chain]] for n in store.appearances)
    named = rows_at(store.chains, chains, "id", "label")
    rows = (
        (*chain, store.inputs[row].id, count, *about[row])
        for chain, row, count in zip(named, documents.data, counts.data, strict=True)
    )
    return "chain label document mentions date title source".split(), rows


def unread_table(store: Store) -> Table:
    rows = (
        (document.id, start, end, reason, document.text[start:end][:LONGEST_CELL])
        for document, spans in zip(store.inputs, store.unread, strict=True)
        for start, end, reason in spans
    )
    return "document start end reason text".split(), rows


def title_of(document: Document) -> str:
    """Without such a column, a first line that is short and no sentence is the headline."""
    first, _, rest = document.text.lstrip()[:1000].partition("\n")
    is_headline = len(first) <= LONGEST_HEADLINE and not first.rstrip().endswith((".", ",", ";"))
    is_wrapped = rest[:1].islower()
    headline = first.strip() if is_headline and rest.strip() and not is_wrapped else ""
    return column_named(document, "title", "headline") or headline


def write_csv(path: Path, table: Table) -> None:
    header, rows = table
    # The byte-order mark is how Excel knows that it is UTF-8.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        writer.writerows([_inert(c) if isinstance(c, str) else c for c in cells] for cells in rows)


def _listed(values: Sequence[str], comes_last: Callable[[str], bool] = lambda _: False) -> str:
    """The commonest few."""
    if len(distinct := set(values)) < 2:  # as most are
        return "".join(distinct)[: LONGEST_CELL // MOST_LISTED]
    counts = Counter(values)
    ranked = sorted(counts, key=lambda value: (comes_last(value), -counts[value]))
    shown = [value[: LONGEST_CELL // MOST_LISTED] for value in ranked[:MOST_LISTED]]
    more = len(counts) - len(shown)
    return " | ".join([*shown, *([f"and {more} more"] if more else [])])


def without_guard(cell: str) -> str:
    """A cell as it was before `write_csv` kept a spreadsheet from running it."""
    return cell[1:] if cell == _inert(cell[1:]) != cell[1:] else cell


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    begins_formula = text.lstrip()[:1] in _FORMULA_SIGNS or text.startswith(("\t", "\r"))
    return f"'{text}" if begins_formula else text
