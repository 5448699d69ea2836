"""What a trial measures."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from corefweave.components.linking.table import are_linked
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.discourse.coherence.measures import bertscore, rouge_l
from corefweave.documents import KINDS, Kind
from corefweave.encoders.vectors import Vectors
from corefweave.scoring.metrics import score_chains
from corefweave.scoring.significance import topic_counts
from corefweave.text.collection import Collection

MOST_TOPICS = 40  # more are dealt into this many groups, to keep the stored counts small
MEASURED_TEXTS = 500


def chain_scores(
    collection: Collection, mentions: Sequence[int], chains: Sequence[Hashable]
) -> dict[Kind, dict[str, Any]]:
    """F1 of each metric on `mentions`, and the counts by topic that a bootstrap needs.

    A corpus without topics is resampled by its gold subtopics or, lacking those, its gold chains.
    """
    gold, scores = collection.gold_chains(), {}
    documents = {m: collection.documents[collection.mentions[m].document] for m in mentions}
    topics = number_in_order(
        [getattr(d, "topic", getattr(d, "subtopic", gold[m])) for m, d in documents.items()]
    )
    topic_of = {m: topic % MOST_TOPICS for m, topic in zip(mentions, topics, strict=True)}
    for kind in KINDS:
        if key := {m: gold[m] for m in mentions if collection.mentions[m].kind == kind}:
            response = {mention: chains[mention] for mention in key}
            metrics = score_chains(key, response)
            scores[kind] = {
                "conll": metrics.pop("conll"),
                **{name: figures["f1"] for name, figures in metrics.items()},
                "counts": topic_counts(key, response, topic_of).ravel().tolist(),
            }
    return scores


def across_documents(collection: Collection, pairs: pd.DataFrame) -> pd.DataFrame:
    documents = np.array([mention.document for mention in collection.mentions])
    return pairs[documents[pairs["first"]] != documents[pairs["second"]]]


def pair_precision(collection: Collection, read: pd.DataFrame) -> dict[str, float]:
    """Average precision on the pairs that bridges touch, which no threshold or linkage blurs."""
    precision = {}
    for kind, pairs in across_documents(collection, read).groupby("kind"):
        if (linked := are_linked(collection, pairs[["first", "second"]].to_numpy())).any():
            precision[str(kind)] = 100 * average_precision_score(linked, pairs.logit)
    return precision


def smoothness(collection: Collection, vectors: Vectors, read: pd.DataFrame) -> dict[str, Any]:
    """Appendix H: how alike the two mention sentences are, and then each two neighbours."""
    figures = {}
    for kind, pairs in across_documents(collection, read).groupby("kind"):
        texts = sorted(set(pairs.text))
        rows = []
        for text in texts[:: len(texts) // MEASURED_TEXTS + 1]:
            tables = rouge_l(collection, text), bertscore(vectors, text)
            rows.append([x for table in tables for x in (table[0, -1], table.diagonal(1).mean())])
        names = "rouge_l_before", "rouge_l_after", "bertscore_before", "bertscore_after"
        figures[str(kind)] = dict(zip(names, (100 * np.mean(rows, 0)).tolist(), strict=True))
    return figures
