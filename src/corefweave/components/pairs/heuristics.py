"""Linking by lemmas alone: the usual baseline, and the filter of Ahmed et al. 2023."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from corefweave.components.linking.table import block_pairs, join_pairs
from corefweave.components.pairs.contexts import MentionContext
from corefweave.components.pairs.grids import dense
from corefweave.text.collection import Block, Collection
from corefweave.text.tfidf import tfidf

LEAST_SENTENCE_OVERLAP = 0.05

Synonyms = Sequence[tuple[str, str]]  # of head lemmas


def same_lemma_chains(collection: Collection, subtopics: Sequence[int]) -> list[Hashable]:
    return [
        (subtopics[mention.document], mention.kind, MentionContext(collection, mention).head)
        for mention in collection.mentions
    ]


def learn_synonyms(collection: Collection, mentions: Iterable[int]) -> list[tuple[str, str]]:
    """The head lemmas that share a gold chain. From those to be scored, that is the oracle."""
    chains = collection.gold_chains()
    heads: dict[str | None, set[str]] = {}
    for mention in mentions:
        heads.setdefault(chains[mention], set()).add(
            MentionContext(collection, collection.mentions[mention]).head
        )
    return sorted({pair for lemmas in heads.values() for pair in combinations(sorted(lemmas), 2)})


def lemma_pairs(
    collection: Collection, blocks: Sequence[Block], synonyms: Synonyms
) -> pd.DataFrame:
    """The pairs whose lemmas match and whose sentences overlap, all at even odds."""
    known = set(synonyms)
    tables = []
    for block in blocks:
        mentions = [MentionContext(collection, collection.mentions[m]) for m in block.mentions]
        rows, forms = pd.factorize(
            pd.Series([(m.place.kind, m.head, " ".join(m.words).lower()) for m in mentions])
        )
        # As in the paper, containment is by letters: "quake" is in "earthquake".
        matches = np.array(
            [
                [
                    kind == other_kind
                    and (head == other or head in words or (head, other) in known)
                    for other_kind, other, words in forms
                ]
                for kind, head, _ in forms
            ]
        )
        present = (
            tfidf([collection.language.content_lemmas(m.sentence.words) for m in mentions]) > 0
        ).astype("float32")
        shared = dense(present @ present.T).numpy()
        either = shared.diagonal() + shared.diagonal()[:, None] - shared
        kept = (matches | matches.T)[np.ix_(rows, rows)] & (
            shared > LEAST_SENTENCE_OVERLAP * either
        )
        index = np.argwhere(np.triu(kept, 1))
        tables.append(block_pairs(collection, block, index, np.zeros(len(index), np.float32)))
    return join_pairs(tables)
