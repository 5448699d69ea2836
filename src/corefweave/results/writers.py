"""How each file of a result is written."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from corefweave.documents import Document
from corefweave.formats import corefud
from corefweave.formats import result_files as files
from corefweave.formats.conll import write_conll
from corefweave.formats.corefud_writer import write_corefud
from corefweave.formats.jsonl import write_documents
from corefweave.formats.result_files import EXTRAS
from corefweave.formats.rucoco import write_rucoco
from corefweave.formats.xlsx import Table, write_workbook
from corefweave.results.chains import Chain
from corefweave.results.changes import change_table
from corefweave.results.findings import Findings
from corefweave.results.graph import write_graph
from corefweave.results.page import write_page
from corefweave.results.quotes import quote_table
from corefweave.results.saved import Notes, Singletons
from corefweave.results.stories import story_document_table, story_table
from corefweave.results.tables import chain_document_table, chain_table, unread_table, write_csv
from corefweave.storage.tables import write_arrow


def extras_for(documents: Sequence[Document], asked: Mapping[str, bool]) -> list[str]:
    """Those that were asked for, and CoNLL-U if that is what came in."""
    came_as_conllu = any(hasattr(document, corefud.KEY) for document in documents)
    return [extra for extra in EXTRAS if asked[extra] or (extra == "conllu" and came_as_conllu)]


def writers(
    found: Findings, singletons: Singletons, extras: Sequence[str], removed: list[str]
) -> dict[str, Callable[[Path], object]]:
    """By the name of the file. `removed` has the versions of the documents that were taken out."""
    names, collection = found.names, found.collection
    shown = [
        c for c in found.chains if singletons == "keep" or c.mentions[1:] or c.id in found.listed
    ]
    tables = {f"{name}.csv": table for name, table in _tables(found, shown).items()}
    tables[files.UNREAD_FILE] = unread_table(found.inputs)
    tables[files.CHANGES_FILE] = change_table(found.changes)
    speakers = [found.by_id[names[quote.speaker]] for quote in found.quotes]
    tables[files.QUOTES_FILE] = quote_table(collection, found.quotes, speakers, found.dates)
    conll = partial(write_conll, collection=collection.whole(), order=found.order, names=names)
    notes = Notes(
        language=collection.language.code,
        scope=found.scope,
        given=found.given,
        extras=list(extras),
        stories=[asdict(story) for story in found.stories],
        minor=[chain.id for chain in found.chains if chain.is_minor and chain.mentions[1:]],
        named=[chain.id for chain in shown if chain.id in found.named],
        options=found.options.model_copy(update={"singletons": singletons}),
        removed=removed,
        successors=found.successors,
    )
    return {
        files.NOTES_FILE: lambda path: path.write_bytes(notes.model_dump_json().encode()),
        files.DOCUMENTS_FILE: lambda path: write_documents(path, found.with_chains()),
        files.MENTIONS_FILE: lambda path: write_arrow(path, found.mention_table()),
        files.PAGE_FILE: partial(write_page, found=found),
        **{name: partial(write_csv, table=table) for name, table in tables.items()},
        files.ENTITIES_FILE: partial(conll, kind="entity"),
        files.EVENTS_FILE: partial(conll, kind="event"),
        files.RUCOCO_FOLDER: lambda path: write_rucoco(path, list(found.with_chains())),
        EXTRAS["xlsx"]: lambda path: write_workbook(path, _sheets(found, shown)),
        EXTRAS["resolved_text"]: lambda path: write_documents(path, found.rewritten),
        EXTRAS["conllu"]: lambda path: write_corefud(
            path, found.with_chains(), collection.language
        ),
        EXTRAS["graphml"]: lambda path: write_graph(
            path, found.state, names, found.chains, shown, found.named
        ),
    }


def _tables(found: Findings, shown: Sequence[Chain]) -> dict[str, Table]:
    labels = {chain.id: chain.label for chain in found.chains}
    tables = (
        chain_table(found.inputs, shown, labels, found.collection.language),
        story_table(found.stories, labels),
        chain_document_table(found.inputs, shown, found.dates),
        story_document_table(found.stories, found.originals),
    )
    return dict(zip(files.TABLES, tables, strict=True))


def _sheets(found: Findings, shown: Sequence[Chain]) -> dict[str, Table]:
    # Singletons come last, so the shown chains' mentions are the table's first rows.
    mentions = found.mention_table().slice(0, sum(len(chain.mentions) for chain in shown))
    rows = (row.values() for batch in mentions.to_batches(10_000) for row in batch.to_pylist())
    return {**_tables(found, shown), "mentions": (mentions.column_names, rows)}
