"""Ranking chains for a query. The page's search.js ranks in the same way."""

import re

import pandas as pd

from corefweave.text.names import fold

# What a wording is worth, in each document that has it: the query itself, one that ends with it,
# and one that holds its words. Any of those is ahead of one that only begins as the query does.
SAME, ENDING, HOLDING, BEGINNING = 1, 0.5, 0.1, 1e-7
EVENT_LABEL = 0.01  # of a wording's worth: such a label is mostly other chains' names
_INITIAL = re.compile(r"(?<!\w)([^\W\d])\.(?=[^\W\d](?!\w))")


def search_words(text: str) -> list[str]:
    """Without case, accents, the stops of "U.S." or an opening "the"."""
    words = re.findall(r"[^\W_]+", _INITIAL.sub(r"\1", fold(text)))
    return words[1:] if words[1:] and words[0] == "the" else words


def fit(text: str, query: list[str]) -> float:
    words = search_words(text)
    if not query or not set(query[:-1]) <= set(words):
        return 0
    if query[-1] not in words:
        return BEGINNING * any(word.startswith(query[-1]) for word in words)
    return SAME if words == query else ENDING if words[-len(query) :] == query else HOLDING


def merits(mentions: pd.DataFrame, query: str) -> pd.Series:
    """For each chain that matches, in their order: how often the query is its own wording."""
    wanted = search_words(query)
    fits = {text: fit(text, wanted) for text in {*mentions.label.unique(), *mentions.text.unique()}}
    by_label, by_wording = (mentions[key].map(fits).astype(float) for key in ("label", "text"))
    by_label = by_label.where(mentions.kind == "entity", by_label * EVENT_LABEL)
    worth = by_wording.clip(lower=by_label).mask(mentions.chain == query, 1e9)
    matching = mentions.assign(worth=worth)[worth > 0]
    in_documents = matching.groupby(["chain", "document"], sort=False).worth.max()
    return in_documents.groupby("chain", sort=False).sum().round(9)
