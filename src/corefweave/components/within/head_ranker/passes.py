"""The two passes of a trained ranker, as torch runs them and as they are exported."""

import torch
from torch import Tensor, nn

from corefweave.components.within.head_ranker.labels import POINTER_REACH
from corefweave.components.within.head_ranker.network import HeadRanker, Heads, PairScorer
from corefweave.components.within.head_ranker.reading import LEAST_HEAD_LOGIT


class WindowPass(nn.Module):
    def __init__(self, ranker: HeadRanker) -> None:
        super().__init__()
        self.ranker = ranker

    def forward(
        self, ids: Tensor, marks: Tensor, words: Tensor, sentence_of: Tensor, is_wanted: Tensor
    ) -> tuple[Tensor, ...]:
        """For each likely head of a window: its word, those that it points to, its logits and tags,
        and its vector by itself and in the top layer. Last, every word's in the lower layer."""
        embedded, top, lower = (layer[0] for layer in self.ranker.tokens(ids[None], marks[None]))
        top, tagger = self.ranker.norm(_word_means(top, words)), self.ranker.tagger
        logits = tagger.head_logits(top)
        heads = ((logits.amax(1) > LEAST_HEAD_LOGIT) | is_wanted).nonzero()[:, 0]
        tags, pointers = tagger(top, sentence_of, heads)
        return (
            heads,
            heads[:, None] + pointers.argmax(2) - POINTER_REACH,
            logits[heads],
            torch.stack([tag.argmax(1) for tag in tags], dim=1),
            _word_means(embedded, words[heads]),
            top[heads],
            _word_means(lower, words),
        )


class PairPass(nn.Module):
    def __init__(self, scorer: PairScorer) -> None:
        super().__init__()
        self.scorer = scorer

    def forward(self, *arrays: Tensor) -> tuple[Tensor]:
        """From the `Heads` of some anaphors and of their candidates, to [anaphors, candidates]."""
        later, earlier = (Heads(*(a[None] for a in side)) for side in (arrays[:3], arrays[3:]))
        return (self.scorer(later, earlier, later.ranks.new_zeros(1))[0],)


def _word_means(tokens: Tensor, words: Tensor) -> Tensor:
    """As `span_means`, which ONNX would run as a loop. No word starts at the first token."""
    sums, (start, stop) = tokens.cumsum(0), (words - 1).unbind(1)
    return (sums[stop] - sums[start]) / (stop - start)[:, None]
