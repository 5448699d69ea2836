"""All that a run has found, after the user's corrections. Each part is worked out when asked."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from corefweave.components.state import State
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.results.chains import Chain, make_chains, named_chains
from corefweave.results.changes import Change, Succession
from corefweave.results.correcting import correct, with_types
from corefweave.results.corrections import Correction, without_repeats
from corefweave.results.known_names import KnownName, with_later
from corefweave.results.listing import follow_names, listed_chains
from corefweave.results.naming import current_ids, each_with_chains, earlier_claims, name_chains
from corefweave.results.quotes import Quote, find_quotes
from corefweave.results.rewriting import Rewriter
from corefweave.results.saved import Earlier, GivenMentions, Options
from corefweave.results.stories import Story, make_stories
from corefweave.results.tables import mention_table
from corefweave.text.dates import document_dates
from corefweave.text.duplicates import find_duplicates


class Request(NamedTuple):
    """What a run is asked for, besides its documents."""

    options: Options = Options()
    earlier: Earlier | None = None
    is_added: bool = False  # to the earlier result, whose documents are then among the run's
    corrections: Sequence[Correction] = ()  # besides the earlier result's
    names: Sequence[KnownName] = ()  # the same
    removed: Sequence[str] = ()  # the ids of earlier documents that are left out


class Findings:
    """`names` has each mention's chain. `order` and `by_date` list the documents by number."""

    def __init__(self, state: State, ids: Sequence[str], scope: Scope, request: Request) -> None:
        earlier, self.options, self.scope = request.earlier, request.options, scope
        self.given = _given_mentions(state)
        kept = earlier.corrections if earlier else ()
        self.known = with_later(earlier.names if earlier else (), request.names)
        state, listed = follow_names(state, self.known)
        state, labels, types, self.corrections, self.followed, self.problems = correct(
            state, without_repeats([*kept, *request.corrections])
        )
        state, rows = listed_chains(state, listed)
        self.state = with_types(state, types)
        self.collection = collection = self.state.collection

        self.dates = document_dates(collection.documents)
        numbers = {document.id: number for number, document in enumerate(collection.documents)}
        by_date = sorted(ids, key=lambda name: self.dates.get(name, date.max))
        self.order, self.by_date = ([numbers[name] for name in some] for some in (ids, by_date))
        self.inputs = [collection.documents[number] for number in self.order]
        self.listing = [n for number in self.by_date for n in collection.document_mentions[number]]

        current = current_ids(collection, earlier.documents, {*request.removed}) if earlier else {}
        claims = earlier_claims(collection, earlier, current) if earlier else {}
        rank = {name: place for place, name in enumerate(by_date)}
        self.names = name_chains(collection, self.state.chains().tolist(), rank, claims)
        self.succession, self.successors = None, dict[str, str]()
        if earlier and earlier.documents:
            claimed = map(claims.get, collection.mention_keys())
            self.succession = Succession(earlier, current, claimed, self.names)
            self.successors = self.succession.successors
        labels = {mention: row.name for mention, row in rows.items()} | labels
        self._labels = {self.names[mention]: label for mention, label in labels.items()}
        self.listed = {self.names[mention]: row.id for mention, row in rows.items()}

    @cached_property
    def chains(self) -> list[Chain]:
        by_user = self._labels, self.listed
        return make_chains(
            self.state, self.names, self.listing, self.dates, self.originals, *by_user
        )

    @cached_property
    def by_id(self) -> dict[str, Chain]:
        return {chain.id: chain for chain in self.chains}

    @cached_property
    def named(self) -> set[str]:
        return named_chains(self.state, self.names)

    @cached_property
    def changes(self) -> list[Change]:
        return self.succession.changes(self.chains, self.listed) if self.succession else []

    @cached_property
    def stories(self) -> list[Story]:
        return make_stories(self.state, self.by_date, self.chains, self.dates, self.originals)

    @cached_property
    def originals(self) -> dict[str, str]:
        """By the id of each near-duplicate."""
        documents, found = self.collection.documents, find_duplicates(self.collection, self.by_date)
        return {documents[copy].id: documents[original].id for copy, original in found.items()}

    @cached_property
    def rewritten(self) -> list[Document]:
        return list(map(Rewriter(self.state, self.names, self.by_id), self.order))

    @cached_property
    def quotes(self) -> list[Quote]:
        return find_quotes(self.state, self.by_date)

    def with_chains(self) -> Iterator[Document]:
        types = self.state.mention_attributes.get("chain_type")
        return each_with_chains(self.collection, self.order, self.names, self.state.includes, types)

    def mention_table(self) -> pa.Table:
        collection, places = self.collection, {c.id: n for n, c in enumerate(self.chains)}
        texts = list(map(collection.sentence_text, range(len(collection.sentences))))
        rows = sorted(self.listing, key=lambda mention: places[self.names[mention]])
        sentences = [texts[collection.mentions[mention].sentence] for mention in rows]
        return mention_table(self.inputs, self.chains, sentences)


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
