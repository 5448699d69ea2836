"""What the ranker finds in one document, before any threshold."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit

from corefweave.components.within.span_ranker.inputs import Input
from corefweave.components.within.span_ranker.pairs import Antecedents
from corefweave.components.within.span_ranker.ranker import Ranker, mention_places
from corefweave.documents import Span
from corefweave.encoders.vectors import Vectors
from corefweave.text.collection import Collection

LEAST_LOGIT = -4


class Ranking(NamedTuple):
    document: int
    spans: list[Span]
    links: list[tuple[int, int, float]]  # an antecedent, its anaphor and their score
    inclusions: list[tuple[int, int, float]]  # a whole, its part and their odds; the best first


@torch.no_grad()
def rank(
    ranker: Ranker, collection: Collection, vectors: Vectors, text: Input, given: bool = False
) -> Ranking:
    """With `given`, the document's own mentions are ranked: a long one by its first words."""
    longest, wanted = ranker.finder.settings.longest_span, None
    given_spans = {
        (first, min(last, first + longest - 1)): mention.span
        for mention, first, last in (mention_places(collection, text) if given else ())
    }
    if given:
        wanted = torch.zeros(len(text.terms), longest, dtype=torch.bool)
        for first, last in given_spans:
            wanted[first, last - first] = True
    spans, antecedents, _ = ranker(vectors, text, wanted, only_wanted=given)

    starts = [start for number in text.sentences for start in collection.sentences[number].offsets]
    ends = [end for number in text.sentences for end in collection.sentences[number].ends]
    places = zip(spans.first.tolist(), spans.last.tolist(), strict=True)
    found = [given_spans.get((first, last), (starts[first], ends[last])) for first, last in places]
    antecedents = Antecedents(*(part.cpu() for part in antecedents))
    return Ranking(text.document, found, _links(antecedents), _inclusions(antecedents))


def _links(antecedents: Antecedents) -> list[tuple[int, int, float]]:
    """A link's score is the chance of any antecedent, since those of one chain share it."""
    logits = antecedents.logits.logsumexp(1).tolist()
    best = antecedents.spans.gather(1, antecedents.logits.argmax(1, keepdim=True))[:, 0].tolist()
    return [
        (best[span], span, float(expit(logit)))
        for span, logit in enumerate(logits)
        if logit > LEAST_LOGIT
    ]


def _inclusions(antecedents: Antecedents) -> list[tuple[int, int, float]]:
    found = []
    for span, column, reverse in (antecedents.includes > LEAST_LOGIT).nonzero().tolist():
        other = int(antecedents.spans[span, column])
        odds = float(np.exp(antecedents.includes[span, column, reverse].clamp(max=30).item()))
        found.append((other, span, odds) if reverse else (span, other, odds))
    return sorted(found, key=lambda inclusion: -inclusion[2])
