"""What is known of a collection so far. Each component takes it, and gives it back with more."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, Self

import numpy as np
import pandas as pd

from corefweave.components.links import chains_of, join_links, renumbered
from corefweave.documents import Document
from corefweave.storage.columns import Column, page
from corefweave.storage.paging import paged_array
from corefweave.text.collection import Collection
from corefweave.text.lang import Language
from corefweave.text.screening import screened

# A column for each name, in the collection's order, of values that Parquet can hold or that a
# `Spill` keeps. They must be hashable. An entity's attributes are those of its mentions.
Attributes = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class State:
    collection: Collection  # with the mentions that were given or found
    links: pd.DataFrame = field(default_factory=lambda: join_links([]))
    includes: Sequence[tuple[int, int]] = ()  # split antecedents: mentions of a whole and a part
    document_attributes: Attributes = field(default_factory=dict)
    mention_attributes: Attributes = field(default_factory=dict)

    @classmethod
    def start(
        cls, documents: Iterable[Document], language: Language, earlier: Collection | None = None
    ) -> Self:
        """The attribute `raw` marks the documents whose mentions are to be found, not given."""
        collection = Collection(documents, language, earlier)
        raw = [document.mentions is None for document in collection.documents]
        return cls(collection, document_attributes={"raw": raw})

    def screened(self) -> "State":
        """Without boilerplate and other languages. Only a whole collection shows the first."""
        documents = screened(self.collection)
        return self if documents == self.collection.documents else self.with_documents(documents)

    def add(
        self,
        links: pd.DataFrame | None = None,
        *,
        includes: Iterable[tuple[int, int]] = (),
        documents: Attributes | None = None,
        mentions: Mapping[str, Iterable[Any]] | None = None,
    ) -> Self:
        columns = {
            name: values if isinstance(values, Column) else Column(values)
            for name, values in (mentions or {}).items()
        }
        page(columns.values())
        return replace(
            self,
            links=self.links if links is None else join_links([self.links, links]),
            includes=[*self.includes, *includes],
            document_attributes={**self.document_attributes, **(documents or {})},
            mention_attributes={**self.mention_attributes, **columns},
        )

    def with_documents(self, documents: Iterable[Document]) -> "State":
        """For some of the documents, or with other mentions in them. This renumbers everything."""
        return gather(Collection(documents, self.collection.language, self.collection), [self])

    def is_new(self) -> Sequence[bool]:
        """For each document. The others are only context, and need no links of their own."""
        return self.document_attributes.get("is_new") or [True] * len(self.collection.documents)

    def chains(self) -> np.ndarray:
        """A number for each mention."""
        return paged_array(chains_of(self.links, len(self.collection.mentions)))


def gather(collection: Collection, states: Iterable[State]) -> State:
    """What the states know of the collection's documents and mentions; any other has None."""
    documents = {document.id: number for number, document in enumerate(collection.documents)}
    tables, includes = [], []
    of_documents: dict[str, Column] = {}
    of_mentions: dict[str, Column] = {}
    for state in states:
        rows = np.array([documents.get(d.id, -1) for d in state.collection.documents], int)
        numbers = np.full(len(state.collection.mentions), -1)
        for document, run in enumerate(state.collection.document_mentions):
            if run and rows[document] >= 0:
                kept = collection.mention_numbers(rows[document])
                keys = state.collection.mention_numbers(document)
                numbers[run.start : run.stop] = [kept.get(key, -1) for key in keys]
        _fill(of_documents, len(documents), state.document_attributes, rows)
        _fill(of_mentions, len(collection.mentions), state.mention_attributes, numbers)
        links = renumbered(state.links, numbers)
        tables.append(links[(links["first"] >= 0) & (links["second"] >= 0)])
        includes += [(int(numbers[whole]), int(numbers[part])) for whole, part in state.includes]
    page(of_mentions.values())
    includes = [pair for pair in includes if min(pair) >= 0]
    return State(collection, join_links(tables), includes, of_documents, of_mentions)


def _fill(columns: dict[str, Column], size: int, source: Attributes, rows: np.ndarray) -> None:
    kept = np.flatnonzero(rows >= 0)
    for name, values in source.items():
        if name not in columns:
            columns[name] = Column(repeat(None, size))
        columns[name].put(
            rows[kept], values if len(kept) == len(rows) else map(values.__getitem__, kept.data)
        )
