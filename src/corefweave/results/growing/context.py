"""Choosing the stored documents that new ones must be read beside."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from corefweave.components.entities import named_entities, traits_of
from corefweave.components.groups import grouped
from corefweave.components.state import State
from corefweave.results.listing import Listed
from corefweave.results.store import keys
from corefweave.results.store.rows import rows_of
from corefweave.results.store.store import Store
from corefweave.text.collection import Collection

NEAREST = 3  # stored documents, whose stories a new one may join
MOST_OF_A_STORY = 30
FAR_DAYS = 30  # so far apart, two documents count as half as alike
MOST_WITNESSES = 8  # of one sentence, to show whether it is boilerplate
MOST_NAMESAKES = 2


def story_documents(store: Store, new: Collection, dates: Sequence[date | None]) -> set[int]:
    """The stories of the documents that are worded most like each new one, and dated near it."""
    stories, days = store.documents["story"].to_numpy(), _ordinals(store.dates)
    chosen: set[int] = set()
    for likeness, day in zip(_likenesses(store, new), _ordinals(dates), strict=True):
        likeness *= 1 - np.nan_to_num(abs(days - day) / FAR_DAYS).clip(max=1) / 2
        ranked = np.argsort(-likeness, kind="stable")
        for story in set(stories[ranked[:NEAREST]].tolist()):
            chosen.update(ranked[stories[ranked] == story][:MOST_OF_A_STORY].tolist())
    return chosen


def _likenesses(store: Store, new: Collection) -> Iterator[np.ndarray]:
    """For each new document, a multiple of its TF-IDF cosine with each stored one."""
    terms = store.documents["terms"]
    encoded = pc.list_flatten(terms).combine_chunks().dictionary_encode()
    columns, rows = encoded.indices.to_numpy(), pc.list_parent_indices(terms).to_numpy()
    rarity = np.log((1 + len(store.inputs)) / np.bincount(columns)).astype(np.float32)
    weights = rarity[columns] ** 2
    weights /= np.sqrt(np.bincount(rows, weights))[rows]
    postings = sparse.csr_array((weights, (columns, rows)), (len(rarity), len(store.inputs)))
    numbers = {term: number for number, term in enumerate(encoded.dictionary.to_numpy().tolist())}
    for document in range(len(new.documents)):
        known = [numbers[term] for term in keys.terms(new, document) if term in numbers]
        yield postings[np.array(known, int)].sum(0)


def _ordinals(dates: Iterable[date | None]) -> np.ndarray:
    return np.array([day.toordinal() if day else np.nan for day in dates])


def boilerplate_witnesses(store: Store, new: Collection) -> set[int]:
    """The latest documents that share a sentence, or the edge of their boilerplate, with these."""
    marks = pc.list_flatten(store.documents["marks"]).to_numpy()
    rows = pc.list_parent_indices(store.documents["marks"]).to_numpy()
    shared = np.flatnonzero(np.isin(marks, keys.possible_marks(new))).tolist()
    having = grouped(shared, marks.__getitem__).values()
    return {int(rows[place]) for places in having for place in places[-MOST_WITNESSES:]}


def name_exemplars(store: Store, read: State, listed: Listed, chosen: set[int]) -> set[int]:
    """Besides the `chosen` documents, a few that have the leading chains of each name in the `read`
    ones."""
    names, rows = keys.mention_names(read), {row.name for row in listed.values()}
    wanted = pa.array(rows.union(filter(None, names)), pa.large_string())
    named = store.mentions.filter(pc.is_in(store.mentions["name"], wanted))
    uses: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for name, chain, document in rows_of(named, "name", "chain", "document"):
        uses[name][chain].add(document)
    needs = [
        documents
        for name in sorted(_sought(read, names, uses) | rows)
        for documents in sorted(uses[name].values(), key=len, reverse=True)[:MOST_NAMESAKES]
        if documents.isdisjoint(chosen)
    ]
    merits = Counter(document for documents in needs for document in documents)
    exemplars: set[int] = set()
    for documents in sorted(needs, key=len):  # a rare name's document may have a common one too
        if documents.isdisjoint(exemplars):
            exemplars.add(max(documents, key=lambda document: (merits[document], document)))
    return exemplars


def _sought(read: State, names: Sequence[str | None], stored: Iterable[str]) -> set[str]:
    """An entity goes by its fullest stored name alone, since its surname is many people's."""
    known, mentions = set(stored), read.collection.mentions
    sought = {name for name, m in zip(names, mentions, strict=True) if m.kind == "event"}
    for entity in named_entities(read, traits_of(read)):
        own = {name for number in entity.mentions if (name := names[number]) in known}
        sought.update(sorted(own, key=lambda name: (len(name), name))[-1:])
    return known & sought
