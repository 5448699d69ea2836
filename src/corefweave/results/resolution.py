"""What resolving a collection gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from corefweave.components.state import State
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats import corefud
from corefweave.formats.conll import write_conll
from corefweave.formats.corefud_writer import write_corefud
from corefweave.formats.jsonl import write_documents
from corefweave.formats.result_files import (
    CHANGES_FILE,
    DOCUMENTS_FILE,
    ENTITIES_FILE,
    EVENTS_FILE,
    EXTRAS,
    MENTIONS_FILE,
    NOTES_FILE,
    PAGE_FILE,
    QUOTES_FILE,
    RUCOCO_FOLDER,
    TABLES,
    UNREAD_FILE,
    files_of,
)
from corefweave.formats.rucoco import write_rucoco
from corefweave.formats.xlsx import Table, write_workbook
from corefweave.results.adding import version
from corefweave.results.chains import Chain, make_chains, named_chains
from corefweave.results.changes import Change, Succession, change_table
from corefweave.results.correcting import correct, with_types
from corefweave.results.corrections import Correction, keep_corrections, without_repeats
from corefweave.results.graph import write_graph
from corefweave.results.known_names import KnownName, keep_names, with_later
from corefweave.results.listing import follow_names, listed_chains
from corefweave.results.naming import current_ids, each_with_chains, earlier_claims, name_chains
from corefweave.results.page import PageContent, write_page
from corefweave.results.quotes import Quote, find_quotes, quote_table
from corefweave.results.rewriting import Rewriter
from corefweave.results.saved import (
    CLAIM_COLUMNS,
    Earlier,
    GivenMentions,
    Lineage,
    Notes,
    Options,
    SavedResult,
    Singletons,
)
from corefweave.results.stories import Story, make_stories, story_document_table, story_table
from corefweave.results.tables import (
    chain_document_table,
    chain_table,
    mention_table,
    unread_table,
    write_csv,
)
from corefweave.storage.folders import holding, replacing_together
from corefweave.storage.progress import progress
from corefweave.storage.tables import write_arrow
from corefweave.text.collection import UNREAD, unread_spans
from corefweave.text.dates import document_dates
from corefweave.text.duplicates import find_duplicates
from corefweave.text.screening import BOILERPLATE

Writers = dict[str, Callable[[Path], object]]  # by the name of the file


class Request(NamedTuple):
    """What a run is asked for, besides its documents."""

    options: Options = Options()
    earlier: Earlier | None = None
    is_added: bool = False  # to the earlier result, whose documents are then among the run's
    corrections: Sequence[Correction] = ()  # besides the earlier result's
    names: Sequence[KnownName] = ()  # the same
    removed: Sequence[str] = ()  # the ids of earlier documents that are left out


class Resolution:
    """The result of `Model.resolve`, which is the only way to make one."""

    def __init__(self, state: State, ids: Sequence[str], scope: Scope, request: Request) -> None:
        earlier, self._options = request.earlier, request.options
        self._given = _given_mentions(state)
        self._added_to = (
            earlier.lineage({*request.removed}) if earlier and request.is_added else None
        )
        kept = earlier.corrections if earlier else ()
        corrections = without_repeats([*kept, *request.corrections])
        self._known = with_later(earlier.names if earlier else (), request.names)
        state, listed = follow_names(state, self._known)
        state, labels, types, self._corrections, self._followed, self._problems = correct(
            state, corrections
        )
        state, rows = listed_chains(state, listed)
        state = with_types(state, types)
        labels = {mention: row.name for mention, row in rows.items()} | labels
        collection = state.collection
        self._state, self._scope = state, scope
        self._dates = document_dates(collection.documents)
        numbers = {document.id: number for number, document in enumerate(collection.documents)}
        self._order = [numbers[name] for name in ids]
        by_date = sorted(ids, key=lambda name: self._dates.get(name, date.max))
        self._by_date = [numbers[name] for name in by_date]
        current = current_ids(collection, earlier.documents, {*request.removed}) if earlier else {}
        claims = earlier_claims(collection, earlier, current) if earlier else {}
        rank = {name: place for place, name in enumerate(by_date)}
        self._names = name_chains(collection, state.chains().tolist(), rank, claims)
        self._succession, self._successors = None, dict[str, str]()
        if earlier and earlier.documents:
            self._succession = Succession(
                earlier, current, map(claims.get, collection.mention_keys()), self._names
            )
            self._successors = self._succession.successors
        self._labels = {self._names[mention]: label for mention, label in labels.items()}
        self._listed = {self._names[mention]: row.id for mention, row in rows.items()}
        self._listing = [
            n for number in self._by_date for n in collection.document_mentions[number]
        ]

    @cached_property
    def documents(self) -> list[Document]:
        """Copies of the documents, in their order, in which every mention has its chain."""
        return list(self._with_chains())

    @cached_property
    def chains(self) -> list[Chain]:
        """Every chain, from those that most independent documents have down to the singletons."""
        return make_chains(
            self._state,
            self._names,
            self._listing,
            self._dates,
            self._originals,
            self._labels,
            self._listed,
        )

    def chain(self, id: str) -> Chain:
        """The chain with that id, or the one that it was merged into."""
        if not (found := self._by_id.get(self._successors.get(id, id))):
            raise CorefweaveError(f"The result has no chain {id!r}.")
        return found

    @cached_property
    def changes(self) -> list[Change]:
        """Since the earlier result, if there was one."""
        return self._succession.changes(self.chains, self._listed) if self._succession else []

    @cached_property
    def stories(self) -> list[Story]:
        """The documents by story, from the most reported down. At document scope there are none."""
        return make_stories(self._state, self._by_date, self.chains, self._dates, self._originals)

    @cached_property
    def resolved_texts(self) -> dict[str, str]:
        """By id, each text with the third-person pronouns that are sure replaced by names."""
        return {document.id: document.text for document in self._rewritten}

    @cached_property
    def other_languages(self) -> dict[str, str]:
        """By id, the language of each document that was not read, as a code such as "fr"."""
        reasons = ((d.id, span.reason) for d in self._inputs for span in unread_spans(d))
        return {name: reason for name, reason in reasons if reason != BOILERPLATE}

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each mention, with its chain and its document's own columns."""
        return self._mention_table().to_pandas()

    def save(
        self,
        folder: str | Path,
        *,
        singletons: Singletons = "drop",
        resolved_text: bool = False,
        xlsx: bool = False,
        graphml: bool = False,
        conllu: bool = False,
        replace: bool = False,
    ) -> None:
        """Write all that `corefweave resolve` does with these options, or nothing.

        Without `replace`, it refuses to drop documents of a result that is in the folder. One that
        was added to keeps its extra files.
        """
        if singletons not in ("keep", "drop"):
            raise CorefweaveError(f"singletons must be 'keep' or 'drop', not {singletons!r}.")
        asked = dict(zip(EXTRAS, (resolved_text, xlsx, graphml, conllu), strict=True))
        asked |= dict.fromkeys(self._added_to.extras if self._added_to else (), True)
        extras = extras_for(self._inputs, asked)
        with holding(folder := Path(folder)):
            saved = SavedResult(folder)
            names = files_of(self._scope, extras, has_earlier=bool(self._succession))
            saved.check_room(names)
            if not replace:
                saved.check_kept_by(self._inputs, self._added_to, self._state.collection.language)
            removed = saved.removed.union(self._added_to.removed if self._added_to else ())
            removed.difference_update(map(version, self._inputs) if removed else ())
            writers = self._writers(singletons, extras, sorted(removed))
            with replacing_together(folder, saved.files()) as scratch:
                for name in progress(names, "Saving"):
                    writers[name](scratch / name)
                keep_corrections(folder, self._corrections, scratch)
                keep_names(folder, self._known)
        if self._added_to:  # if another run adds those documents again, a later save must keep them
            self._added_to = self._added_to._replace(removed=frozenset())

    def _as_earlier(self) -> Earlier:
        def as_given(document: Document) -> Document:
            kept = document.model_dump(exclude={"mentions", "includes", UNREAD}, exclude_unset=True)
            return Document.model_validate(kept | {"mentions": self._given.get(document.id)})

        return Earlier(
            list(map(as_given, self._inputs)),
            self._mention_table().select(CLAIM_COLUMNS).to_pandas(),
            self._corrections,
            self._known,
            self._options,
            self._added_to or Lineage(),
            self._successors,
        )

    @property
    def _inputs(self) -> list[Document]:
        return [self._state.collection.documents[number] for number in self._order]

    @cached_property
    def _by_id(self) -> dict[str, Chain]:
        return {chain.id: chain for chain in self.chains}

    @cached_property
    def _originals(self) -> dict[str, str]:
        """By the id of each near-duplicate."""
        documents = self._state.collection.documents
        found = find_duplicates(self._state.collection, self._by_date)
        return {documents[copy].id: documents[original].id for copy, original in found.items()}

    @cached_property
    def _rewritten(self) -> list[Document]:
        rewrite = Rewriter(self._state, self._names, self._by_id)
        return list(map(rewrite, self._order))

    @cached_property
    def _quotes(self) -> list[Quote]:
        return find_quotes(self._state, self._by_date)

    @cached_property
    def _named(self) -> set[str]:
        return named_chains(self._state, self._names)

    def _with_chains(self) -> Iterator[Document]:
        types = self._state.mention_attributes.get("chain_type")
        return each_with_chains(
            self._state.collection, self._order, self._names, self._state.includes, types
        )

    def _mention_table(self) -> pa.Table:
        collection, places = self._state.collection, {c.id: n for n, c in enumerate(self.chains)}
        texts = list(map(collection.sentence_text, range(len(collection.sentences))))
        rows = sorted(self._listing, key=lambda mention: places[self._names[mention]])
        sentences = [texts[collection.mentions[mention].sentence] for mention in rows]
        return mention_table(self._inputs, self.chains, sentences)

    def _tables(self, shown: Sequence[Chain]) -> dict[str, Table]:
        labels = {chain.id: chain.label for chain in self.chains}
        tables = (
            chain_table(self._inputs, shown, labels, self._state.collection.language),
            story_table(self.stories, labels),
            chain_document_table(self._inputs, shown, self._dates),
            story_document_table(self.stories, self._originals),
        )
        return dict(zip(TABLES, tables, strict=True))

    def _writers(
        self, singletons: Singletons, extras: Sequence[str], removed: list[str]
    ) -> Writers:
        state, names, collection = self._state, self._names, self._state.collection
        shown = [
            c for c in self.chains if singletons == "keep" or c.mentions[1:] or c.id in self._listed
        ]
        tables = {f"{name}.csv": table for name, table in self._tables(shown).items()}
        tables[UNREAD_FILE] = unread_table(self._inputs)
        tables[CHANGES_FILE] = change_table(self.changes)
        speakers = [self._by_id[names[quote.speaker]] for quote in self._quotes]
        tables[QUOTES_FILE] = quote_table(collection, self._quotes, speakers, self._dates)
        content = PageContent(
            state,
            names,
            self._by_date,
            self.chains,
            self._named,
            self.stories,
            self._dates,
            self._quotes,
            self._followed,
            self._successors,
        )
        conll = partial(write_conll, collection=collection.whole(), order=self._order, names=names)
        notes = Notes(
            language=collection.language.code,
            scope=self._scope,
            given=self._given,
            extras=list(extras),
            stories=[asdict(story) for story in self.stories],
            minor=[chain.id for chain in self.chains if chain.is_minor and chain.mentions[1:]],
            named=[chain.id for chain in shown if chain.id in self._named],
            options=self._options.model_copy(update={"singletons": singletons}),
            removed=removed,
            successors=self._successors,
        )
        return {
            NOTES_FILE: lambda path: path.write_bytes(notes.model_dump_json().encode()),
            DOCUMENTS_FILE: lambda path: write_documents(path, self._with_chains()),
            MENTIONS_FILE: lambda path: write_arrow(path, self._mention_table()),
            PAGE_FILE: partial(write_page, content=content),
            **{name: partial(write_csv, table=table) for name, table in tables.items()},
            ENTITIES_FILE: partial(conll, kind="entity"),
            EVENTS_FILE: partial(conll, kind="event"),
            RUCOCO_FOLDER: lambda path: write_rucoco(path, self.documents),
            EXTRAS["xlsx"]: lambda path: self._write_workbook(path, shown),
            EXTRAS["resolved_text"]: lambda path: write_documents(path, self._rewritten),
            EXTRAS["conllu"]: lambda path: write_corefud(
                path, self._with_chains(), collection.language
            ),
            EXTRAS["graphml"]: lambda path: write_graph(
                path, state, names, self.chains, shown, self._named
            ),
        }

    def _write_workbook(self, path: Path, shown: Sequence[Chain]) -> None:
        # Singletons come last, so the shown chains' mentions are the table's first rows.
        mentions = self._mention_table().slice(0, sum(len(chain.mentions) for chain in shown))
        rows = (row.values() for batch in mentions.to_batches(10_000) for row in batch.to_pylist())
        write_workbook(path, {**self._tables(shown), "mentions": (mentions.column_names, rows)})


def extras_for(documents: Sequence[Document], asked: Mapping[str, bool]) -> list[str]:
    """Those that were asked for, and CoNLL-U if that is what came in."""
    came_as_conllu = any(hasattr(document, corefud.KEY) for document in documents)
    return [extra for extra in EXTRAS if asked[extra] or (extra == "conllu" and came_as_conllu)]


def _given_mentions(state: State) -> GivenMentions:
    documents = state.collection.documents
    raw = state.document_attributes.get("raw") or [False] * len(documents)
    return {
        document.id: [
            m.model_dump(mode="json", exclude_unset=True) for m in document.mentions or ()
        ]
        for document, is_raw in zip(documents, raw, strict=True)
        if not is_raw
    }
