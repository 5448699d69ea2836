"""What the story linker sees of a pair of items in the first round."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from corefweave.components.groups import grouped
from corefweave.components.linking.features import (
    BothWays,
    Columns,
    Features,
    from_rows,
    gather,
    ordered,
)
from corefweave.components.story.facts import EventFacts, fact_columns
from corefweave.components.story.items import Item, Story
from corefweave.text.collection import Collection
from corefweave.text.duplicates import originals_of
from corefweave.text.tfidf import document_views, paired_cosines, tfidf

WEEKS_APART = "weeks apart"
NEAREST = 30
NEAREST_WITH_A_STEM = 200
MOST_SENTENCES = 300  # of a document, which every block of a book would otherwise read whole
COMMONEST = 0.2  # so that a story of two articles weighs its words much as a long one does
LEAST_LIKENESS = 0.02  # of two documents

Scales = Mapping[str, np.ndarray]  # for each of an item's vectors: [mean and deviation, width]


def story_features(story: Story, items: Sequence[Item], scales: Scales) -> Features:
    features = _wording_features(items, scales)
    ends, columns = features.ends, features.pairs
    first, second = ends.T
    documents, sentences = np.array([(item.document, item.sentence) for item in items]).T
    same_document = documents[first] == documents[second]
    gap = abs(sentences[first] - sentences[second])
    columns["same document"], columns["same sentence"] = same_document, gap == 0
    columns["nearness"] = same_document / (1 + gap)
    distinct, rows = np.unique(documents, return_inverse=True)
    columns |= _document_columns(story.collection, distinct.tolist(), rows[ends])
    columns |= fact_columns([item.facts for item in items], ends)
    days = story.days[documents]
    columns[WEEKS_APART] = np.nan_to_num(np.log1p(abs(days[first] - days[second]) / 7)).clip(max=3)
    if isinstance(items[0].facts, EventFacts):
        columns |= paired_cosines([story.coreferents(item.mention) for item in items], ends)
    return features


def index_features(items: Sequence[Item], scales: Scales, shared: np.ndarray) -> Features:
    """Of the pairs that have some anchor `shared`. Their documents are too many to read again."""
    features = _wording_features(items, scales, shared)
    features.pairs.update(gather([("anchors", shared)], features.ends))
    features.pairs.update(fact_columns([item.facts for item in items], features.ends))
    return features


def _wording_features(
    items: Sequence[Item], scales: Scales, shared: np.ndarray | None = None
) -> Features:
    vectors = {
        name: unit_rows([item.vectors[name] for item in items], scales[name])
        for name in items[0].vectors
    }
    cosines = {name: vectors[name] @ vectors[name].T for name in ("word", "context", "sentence")}
    first, second = np.nonzero(np.triu(_candidates(items, cosines, shared), 1))
    ends, cells = np.stack([first, second], 1), first * len(items) + second

    columns = paired_cosines([item.bags for item in items], ends, commonest=COMMONEST)
    for name, rows in vectors.items():
        columns[f"{name} vector"] = (cosines[name] if name in cosines else rows @ rows.T).take(
            cells
        )
    for other in ("window 3", "phrase"):  # as in an apposition
        bags = [item.bags[name] for name in ("head", other) for item in items]
        both = tfidf(bags, commonest=COMMONEST)
        overlap = (both[: len(items)] @ both[len(items) :].T).toarray()
        columns |= gather([(f"head in {other}", BothWays(overlap))], ends)
    context = vectors["context"]
    centred = unit_rows(context, np.stack([context.mean(0), np.ones(len(context.T))]))
    columns["centred context vector"] = (centred @ centred.T).take(cells)
    np.fill_diagonal(cosines["context"], -1)
    best, direct = cosines["context"].max(1), cosines["context"].take(cells)
    columns |= ordered("context behind the best", direct - best[first], direct - best[second])
    return Features(ends, columns, _item_features(items), context)


def _candidates(
    items: Sequence[Item], cosines: Mapping[str, np.ndarray], shared: np.ndarray | None
) -> np.ndarray:
    """Average link takes an unscored pair for two things, so the nearest alone would cut a long
    chain. Reporting verbs are left to them, since they are frequent and their chains are short."""
    likeness = cosines["word"] + 2 * cosines["context"] + cosines["sentence"] / 2
    if shared is not None:
        likeness += np.where(shared > 0, 2 * shared, -np.inf)
    chosen = among_nearest(likeness, NEAREST)
    lasting = (row for row, item in enumerate(items) if item.bags["type"] != ["reporting"])
    for rows in grouped(lasting, lambda row: items[row].bags["stem"][0]).values():
        if len(rows) > 1:
            cells = np.ix_(rows, rows)
            chosen[cells] |= among_nearest(likeness[cells], NEAREST_WITH_A_STEM)
    return chosen & np.isfinite(likeness)


def among_nearest(likeness: np.ndarray, most: int) -> np.ndarray:
    """[items, items]: whether either is among the `most` that are nearest to the other."""
    if len(likeness) <= most + 1:
        return np.ones(likeness.shape, bool)
    chosen = np.zeros(likeness.shape, bool)
    # By row, since all at once would take three times the table's memory.
    for marks, row in zip(chosen, likeness, strict=True):
        marks[np.argpartition(-row, most)[: most + 1]] = True
    return chosen | chosen.T


def fit_scales(items: Sequence[Item]) -> dict[str, np.ndarray]:
    scales = {}
    for name in items[0].vectors:
        rows = np.array([item.vectors[name] for item in items])
        rows = rows[rows.any(1) | ~rows.any()]
        spread = rows.std(0)
        scales[name] = np.stack([rows.mean(0), spread + 0.1 * spread.mean() + 1e-6])
    return scales


def unit_rows(rows: Sequence[np.ndarray] | np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A row of zeros stands for nothing, and stays so."""
    table = np.array(rows, np.float32)
    is_there = table.any(1)
    table -= scale[0]
    table /= scale[1]
    table *= (is_there / np.sqrt(np.einsum("rw,rw->r", table, table)).clip(min=1e-4))[:, None]
    return table


def _item_features(items: Sequence[Item]) -> Columns:
    heads = [item.bags["head"][0] for item in items]
    documents = Counter(
        head for head, _ in set(zip(heads, (item.document for item in items), strict=True))
    )
    count = len({item.document for item in items})
    rows = [
        {**item.flags, "documents with its head": (documents[head] - 1) / count}
        for item, head in zip(items, heads, strict=True)
    ]
    titles = [bool(item.facts.title) for item in items if isinstance(item.facts, EventFacts)]
    return from_rows(rows) | ({"has a title": np.array(titles)} if titles else {})


def _document_columns(
    collection: Collection, documents: Sequence[int], ends: np.ndarray
) -> Columns:
    runs = [collection.document_sentences[document][:MOST_SENTENCES] for document in documents]
    tables = document_views(collection, runs, commonest=COMMONEST)
    views = {name: (table @ table.T).toarray() for name, table in tables.items()}
    # A block may hold two like incidents. Documents on the same one resemble the same others.
    company = np.mean([*views.values()], axis=0)
    # A copy is taken to be as near as the nearest that is none, or the rest would all seem far.
    originals = originals_of(collection, documents, MOST_SENTENCES)
    is_copy = originals[:, None] == originals
    nearest = np.where(is_copy, 0, company).max(1)
    usual = np.maximum.outer(nearest, nearest)
    company = np.where(is_copy & (usual > LEAST_LIKENESS), usual, company)
    np.fill_diagonal(company, 0)
    np.fill_diagonal(company, np.where(company.max(1) > LEAST_LIKENESS, company.max(1), 1))
    unit = company / np.linalg.norm(company, axis=1, keepdims=True)
    views |= {"company": unit @ unit.T, "likeness": BothWays(company / company.max(1))}
    return gather(((f"documents' {name}", view) for name, view in views.items()), ends)
