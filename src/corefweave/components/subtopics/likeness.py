"""The chance that two articles are on one story, by a logistic regression."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from corefweave.components.agglomeration import Rows, neighbourhoods, paged_rows, products
from corefweave.text.collection import Collection
from corefweave.text.dates import document_dates
from corefweave.text.duplicates import originals_of
from corefweave.text.tfidf import document_views, tfidf

VIEWS = "wording", "names", "lead", "opening"
OPENING_WORDS = 60
STEM_LETTERS = 5
MOST_DAYS = 55  # further apart than this, dates say no more


def story_profiles(collection: Collection, most: int) -> list[Rows]:
    """Tables whose rows add up when articles merge: all the views together, then each view, then
    totals. Those are a count, the likeness of the nearest article, having a date, and that date."""
    runs, language = collection.document_sentences, collection.language
    # Plain IDF would discount the very names that a collection on one story shares, and split it.
    views = [*map(paged_rows, document_views(collection, runs, commonest=0.2).values())]
    words = (
        [w for n in run[:OPENING_WORDS] for w in collection.sentences[n].words] for run in runs
    )
    lemmas = (language.content_lemmas(some[:OPENING_WORDS]) for some in words)
    views.append(tfidf(([w[:STEM_LETTERS] for w in some] for some in lemmas), commonest=0.2))
    together = paged_rows(sparse.hstack(views, format="csr") / np.float32(len(views) ** 0.5))
    nearest, originals = np.zeros(len(runs)), originals_of(collection, range(len(runs)))
    for group in neighbourhoods(together, most):
        are_two = np.not_equal.outer(originals[group], originals[group])
        nearest[group] = (products(together[group]) * are_two).max(1)
    dates = document_dates(collection.documents)
    days = np.array([dates[d.id].toordinal() if d.id in dates else 0 for d in collection.documents])
    return [together, *views, np.stack([np.ones(len(runs)), nearest**0.5, days > 0, days], 1)]


def story_evidence(profiles: Sequence[Rows]) -> dict[str, np.ndarray]:
    """Each is [rows, rows]. A pair counts for less where both have a far better neighbour."""
    _, *views, totals = profiles
    counts, nearest, dated, days = totals.T
    evidence = {
        name: np.sqrt((products(view) / np.outer(counts, counts)).clip(min=0))
        for name, view in zip(VIEWS, views, strict=True)
    }
    days, both_dated = days / dated.clip(min=1), np.outer(dated > 0, dated > 0)
    return evidence | {
        "nearest": np.add.outer(nearest / counts, nearest / counts),
        "dated": both_dated,
        "days_apart": both_dated * np.log1p(abs(days[:, None] - days).clip(max=MOST_DAYS)),
        "bias": np.ones(both_dated.shape),
    }


def story_chances(profiles: Sequence[Rows], weights: Mapping[Any, float]) -> np.ndarray:
    return expit(
        sum(weights.get(name, 0) * table for name, table in story_evidence(profiles).items())
    )
