"""From the ranker's scores to chains and split antecedents, and tuning that on dev."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from corefweave.components.agglomeration import components
from corefweave.components.within.span_ranker.inputs import Input
from corefweave.components.within.span_ranker.ranker import Ranker
from corefweave.components.within.span_ranker.ranking import Ranking, rank
from corefweave.config import Settings, Share
from corefweave.documents import Document, Mention, Span
from corefweave.encoders.vectors import Vectors
from corefweave.scoring.rucoco import score_rucoco
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection

THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
INCLUSION_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)


class Thresholds(Settings):
    link: Share
    inclusion: Share


class Decoded(NamedTuple):
    document: Document  # its chains are named within it
    links: list[tuple[Span, Span, float]]
    inclusions: list[tuple[Span, Span]]


def decode(collection: Collection, ranking: Ranking, thresholds: Thresholds) -> Decoded:
    """A span alone in its chain is no mention, unless it is a whole or a part."""
    spans, source = ranking.spans, collection.documents[ranking.document]
    links = [link for link in ranking.links if link[2] > thresholds.link]
    chains = components(len(spans), links).tolist()
    inclusions = _inclusions(ranking, chains, thresholds.inclusion)
    sizes = Counter([*chains, *(chains[span] for pair in inclusions for span in pair)])
    mentions = [
        Mention(start=start, end=end, kind="entity", chain=f"{source.id}/{chain}")
        for (start, end), chain in zip(spans, chains, strict=True)
        if sizes[chain] > 1
    ]
    includes: dict[str, tuple[str, ...]] = {}
    for whole, part in ((f"{source.id}/{chains[span]}" for span in pair) for pair in inclusions):
        includes[whole] = (*includes.get(whole, ()), part)
    return Decoded(
        source.model_copy(update={"mentions": tuple(mentions), "includes": includes}),
        [(spans[first], spans[second], score) for first, second, score in links],
        [(spans[whole], spans[part]) for whole, part in inclusions],
    )


def _inclusions(ranking: Ranking, chains: Sequence[int], threshold: float) -> list[tuple[int, int]]:
    """A pair of spans for each pair of chains. Parts have no parts, so there are no cycles."""
    odds: dict[tuple[int, int], float] = {}
    examples: dict[tuple[int, int], tuple[int, int]] = {}
    for whole, part, pair_odds in ranking.inclusions:
        pair = chains[whole], chains[part]
        odds[pair] = odds.get(pair, 0) + pair_odds
        examples.setdefault(pair, (whole, part))
    wholes: set[int] = set()
    parts: set[int] = set()
    kept = []
    for (whole, part), total in sorted(odds.items(), key=lambda item: -item[1]):
        likely = total / (1 + total) > threshold
        if likely and whole != part and whole not in parts and part not in wholes:
            wholes.add(whole)
            parts.add(part)
            kept.append(examples[whole, part])
    return kept


def tune(
    ranker: Ranker, collection: Collection, vectors: Vectors, texts: Sequence[Input]
) -> tuple[Thresholds, dict[str, Any]]:
    """The best thresholds for the texts, and the scores that they give there."""
    rankings = [rank(ranker, collection, vectors, text) for text in progress(texts, "Ranking")]
    gold = [collection.documents[text.document] for text in texts]

    def best(choices: Iterable[Thresholds], metric: str) -> tuple[Thresholds, dict[str, Any]]:
        trials = [
            (choice, score_rucoco(gold, [decode(collection, r, choice).document for r in rankings]))
            for choice in choices
        ]
        return max(trials, key=lambda trial: trial[1][metric]["f1"])

    link = best((Thresholds(link=t, inclusion=1) for t in THRESHOLDS), "rucoco_lea")[0].link
    return best((Thresholds(link=link, inclusion=t) for t in INCLUSION_THRESHOLDS), "rucoco_lea")
