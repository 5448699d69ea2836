"""From the links of a whole collection to a result, by way of the user's names and corrections."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from corefweave.components.state import State
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.nn.processes import release_freed_memory
from corefweave.results.annotated import as_given
from corefweave.results.changes import Succession
from corefweave.results.claims import Claims, current_ids
from corefweave.results.confidence import chain_confidences, mean_scores
from corefweave.results.correcting import Corrected, correct, with_types
from corefweave.results.describing import Chains, Settled, describe_chains
from corefweave.results.listing import follow_names, listed_chains, report_absent
from corefweave.results.naming import NO_IDS, with_new_ids
from corefweave.results.result import Request, Result
from corefweave.results.saved import Earlier, Ledger
from corefweave.results.tabulating import Entry, tabulate
from corefweave.storage.paging import paged_array
from corefweave.text.collection import Collection
from corefweave.text.dates import document_dates
from corefweave.text.duplicates import find_duplicates


def conclude(state: State, ids: Sequence[str], scope: Scope, request: Request) -> Result:
    """`ids` gives the order of the documents."""
    earlier, known, given = request.earlier, request.all_names(), _inputs(state)
    state, listed = follow_names(state, known)
    report_absent(known, {row.name for row in listed.values()})
    corrected = correct(state, request.all_corrections())
    state, rows = listed_chains(corrected.state, listed)
    state = with_types(state, corrected.types)
    collection, chain_of = state.collection, state.chains()

    dates = document_dates(collection.documents)
    entries = _entries(state, [given[name] for name in ids], dates)
    listing = _mentions(collection, sorted(entries, key=lambda entry: entry.date or date.max))
    current = current_ids(collection, earlier.documents, {*request.removed}) if earlier else {}
    chain_ids, merged = _named(collection, chain_of, listing, earlier, current)

    settled = Settled(
        {int(chain_of[mention]): row for mention, row in rows.items()},
        _corrected_chains(state, chain_of.data, corrected),
    )
    score = chain_confidences if "chain_type" in state.mention_attributes else mean_scores
    chains = Chains(chain_of, chain_ids, score(state.links, chain_of, len(chain_ids)))
    release_freed_memory()
    described = describe_chains(state, chains, listing, dates, settled)
    mention_rows = paged_array(np.argsort(_mentions(collection, entries)))
    store = tabulate(state, entries, mention_rows, chain_of, described, listed)
    del described  # or it would keep the unranked chains
    release_freed_memory()
    store = store.ranked()

    changes, successors = None, dict[str, str]()
    if earlier and earlier.documents:
        succession = Succession(earlier, store, earlier.chains, current, merged)
        changes, successors = succession.changes(store.is_shown), succession.successors
    ledger = Ledger(
        recipe=request.recipe(corrected.corrections, known),
        followed=[c.model_dump(exclude_none=True, exclude={"note"}) for c in corrected.followed],
        problems=corrected.problems,
    )
    return Result(
        store,
        scope,
        request.options,
        corrected.corrections,
        known,
        ledger,
        changes,
        successors,
        request.lineage(),
    )


def _mentions(collection: Collection, entries: Iterable[Entry]) -> np.ndarray:
    runs = (collection.document_mentions[entry.number] for entry in entries)
    return paged_array(np.fromiter((number for run in runs for number in run), np.int32))


def _named(
    collection: Collection,
    chain_of: np.ndarray,
    listing: np.ndarray,
    earlier: Earlier | None,
    current: Mapping[str, str],
) -> tuple[pa.ChunkedArray, dict[str, str]]:
    """Each chain's id, and the heir of each earlier id that has ended."""
    if not (earlier and earlier.documents):
        unnamed = pa.nulls(np.max(chain_of, initial=-1) + 1, NO_IDS.type)
        return with_new_ids(collection, chain_of, listing, unnamed, NO_IDS), {}
    claims = Claims(collection, chain_of, earlier, current)
    ids = with_new_ids(collection, chain_of, listing, claims.inherited, claims.taken)
    return ids, claims.merged(ids)


def _inputs(state: State) -> dict[str, Document]:
    """By id. Only a document that came with mentions has any."""
    documents = state.collection.documents
    raw = state.document_attributes.get("raw") or [False] * len(documents)
    return {
        d.id: as_given(d, None if is_raw else d.mentions or ())
        for d, is_raw in zip(documents, raw, strict=True)
    }


def _entries(state: State, inputs: Sequence[Document], dates: dict[str, date]) -> list[Entry]:
    numbers = {document.id: number for number, document in enumerate(state.collection.documents)}
    rows = {numbers[document.id]: row for row, document in enumerate(inputs)}
    by_date = sorted(rows, key=lambda number: dates.get(inputs[rows[number]].id, date.max))
    originals = find_duplicates(state.collection, by_date)
    subtopics = state.document_attributes.get("subtopic")
    stories = number_in_order(subtopics) if subtopics else [None] * len(inputs)
    return [
        Entry(n, row, inputs[row], dates.get(inputs[row].id), stories[n], rows[originals.get(n, n)])
        for n, row in rows.items()
    ]


def _corrected_chains(
    state: State, chain_of: Sequence[int], corrected: Corrected
) -> dict[int, dict[str, str | None]]:
    """An event takes no type."""
    marked = {tuple(place) for correction in corrected.followed for place in correction.places}
    keys, mentions = state.collection.mention_keys() if marked else (), state.collection.mentions
    chains = {chain for chain, key in zip(chain_of, keys, strict=False) if key[:3] in marked}
    labels = {chain_of[mention]: label for mention, label in corrected.labels.items()}
    types = {
        chain_of[n]: kind for n, kind in corrected.types.items() if mentions[n].kind == "entity"
    }
    return {
        chain: {"label": labels.get(chain), "type": types.get(chain)}
        for chain in chains.union(labels, types)
    }
