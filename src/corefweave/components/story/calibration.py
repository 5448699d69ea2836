"""Turning the scores of links between events into chances, by Platt's scaling."""

from collections import Counter
from math import comb

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import expit, logit

from corefweave.components.state import State

Calibration = tuple[float, float]  # a slope and an intercept, on the logit
LEAST_SLOPE = 0.2  # so that a weak link always counts for less than a strong one


def calibrated(links: pd.DataFrame, calibration: Calibration, least: float = 0) -> pd.DataFrame:
    """With chances for scores, and without the links whose chance is below `least`."""
    slope, intercept = calibration
    chances = expit(slope * _logits(links) + intercept)
    are_scored = _are_scored(links)
    links = links.assign(score=np.where(are_scored, chances, links.score))
    return links[~are_scored | (chances >= least)]


def fit_calibration(state: State) -> Calibration | None:
    """On resolved documents with gold chains. A link answers for the pairs whose weakest link it
    is, and every chain counts alike. None unless some pairs are right and some wrong."""
    from sklearn.linear_model import LogisticRegression  # slow to import

    gold, chains = state.collection.gold_chains(), state.chains().tolist()
    sizes, parts, rows = Counter(chains), DisjointSet(range(len(gold))), []
    links = state.links.sort_values("score", ascending=False)
    columns = links["first"], links["second"], _logits(links), _are_scored(links)
    for first, second, value, is_scored in zip(*columns, strict=True):
        one, other = (Counter(gold[n] for n in parts.subset(end)) for end in (first, second))
        if parts.merge(first, second) and is_scored:
            right = sum(count * other[chain] for chain, count in one.items())
            wrong, pairs = one.total() * other.total() - right, comb(sizes[chains[first]], 2)
            rows += [(value, is_right, n / pairs) for is_right, n in enumerate((wrong, right)) if n]
    if len({is_right for _, is_right, _ in rows}) < 2:
        return None
    values, labels, weights = np.array(rows).T
    fitted = LogisticRegression().fit(values[:, None], labels, weights)
    slope, intercept = max(fitted.coef_.item(), LEAST_SLOPE), fitted.intercept_.item()
    return round(slope, 3), round(intercept, 3)


def _logits(links: pd.DataFrame) -> np.ndarray:
    return logit(links.score.to_numpy(float).clip(0.001, 0.999))


def _are_scored(links: pd.DataFrame) -> np.ndarray:
    """By the story linker, and not by a rule."""
    return np.array([source.startswith("event") for source in links.source], bool)
