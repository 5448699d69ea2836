"""From the links of a whole collection to a result, by way of the user's names and corrections."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from corefweave.components.state import State
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.nn.processes import release_freed_memory
from corefweave.results.annotated import as_given
from corefweave.results.changes import Succession, merged_chains, worth_comparing
from corefweave.results.confidence import chain_confidences, mean_scores
from corefweave.results.correcting import Corrected, correct, with_types
from corefweave.results.describing import Settled, describe_chains
from corefweave.results.listing import follow_names, listed_chains, report_absent
from corefweave.results.naming import current_ids, earlier_claims, name_chains
from corefweave.results.result import Request, Result
from corefweave.results.saved import Ledger
from corefweave.results.tabulating import Entry, tabulate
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
    collection = state.collection

    dates = document_dates(collection.documents)
    rank = {n: place for place, n in enumerate(sorted(ids, key=lambda n: dates.get(n, date.max)))}
    current = current_ids(collection, earlier.documents, {*request.removed}) if earlier else {}
    claims = earlier_claims(collection, earlier, current) if earlier and earlier.documents else None
    names = name_chains(collection, state.chains().data, rank, claims)

    settled = Settled(
        {names[mention]: row for mention, row in rows.items()},
        _corrected_chains(state, names, corrected),
    )
    entries = _entries(state, [given[name] for name in ids], dates)
    by_date = sorted(entries, key=lambda entry: rank[entry.given.id])
    is_described = "chain_type" in state.mention_attributes
    confidences = (chain_confidences if is_described else mean_scores)(state.links, names)
    listing, in_rows = (
        np.fromiter((n for entry in some for n in collection.document_mentions[entry.number]), int)
        for some in (by_date, entries)
    )
    described = describe_chains(state, names, listing, dates, confidences, settled)
    store = tabulate(state, entries, np.argsort(in_rows), names, described, listed)
    del described  # or it would keep the unranked chains
    release_freed_memory()  # since ranking copies them
    store = store.ranked()

    changes, successors = None, dict[str, str]()
    if earlier and claims:
        before, merged = worth_comparing(earlier, store), merged_chains(claims, names)
        succession = Succession(earlier, store, before, current, merged)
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
    state: State, names: Sequence[str], corrected: Corrected
) -> dict[str, dict[str, str | None]]:
    """An event takes no type."""
    marked = {tuple(place) for correction in corrected.followed for place in correction.places}
    keys, mentions = state.collection.mention_keys() if marked else (), state.collection.mentions
    chains = {name for name, key in zip(names, keys, strict=False) if key[:3] in marked}
    labels = {names[mention]: label for mention, label in corrected.labels.items()}
    types = {names[n]: kind for n, kind in corrected.types.items() if mentions[n].kind == "entity"}
    return {
        chain: {"label": labels.get(chain), "type": types.get(chain)}
        for chain in chains.union(labels, types)
    }
