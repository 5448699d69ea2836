"""One pass of the ranker over a document: all that it says, before any decision is made."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from corefweave.components.within.head_ranker.cues import SENTENCE, word_cues
from corefweave.components.within.head_ranker.labels import POINTER_REACH
from corefweave.components.within.head_ranker.network import HeadRanker, Heads
from corefweave.components.within.head_ranker.windows import Sentences, cut_windows, stack_windows
from corefweave.documents import KINDS
from corefweave.nn.devices import device

ENTITY = KINDS.index("entity")
LEAST_HEAD_LOGIT = -1.0
LEAST_PAIR_LOGIT = -4.5
REACH = 256  # heads back to the furthest antecedent, about 900 words; names link further
HEADS_PER_PASS = 64


class Reading(NamedTuple):
    """The first five have a row for each word that may be a head."""

    words: np.ndarray  # its number in the document
    logits: np.ndarray  # [heads, KINDS]
    tags: np.ndarray  # [heads, TAGS]
    pointers: np.ndarray  # [heads, POINTERS]: words of the document
    vectors: np.ndarray  # [heads, 2, width]: the word by itself, and in its context
    sentences: np.ndarray  # [sentences, width]
    pairs: np.ndarray  # [pairs, 2]: rows of an antecedent and an anaphor; others are hopeless
    pair_logits: np.ndarray


@torch.no_grad()
def read(ranker: HeadRanker, sentences: Sentences, wanted: Sequence[int] = ()) -> Reading:
    """The `wanted` words are taken for heads, whatever the ranker thinks of them.

    Each window is encoded alone, so that no other text can change its rounding.
    """
    cues = torch.from_numpy(word_cues(sentences)).to(device())
    is_wanted = torch.zeros(len(cues), dtype=torch.bool, device=device())
    is_wanted[list(wanted)] = True
    sums = torch.zeros(len(sentences), ranker.encoder.width, device=device())
    parts, first = [], 0
    for window in cut_windows(ranker.encoder, sentences):
        inside = slice(first, first := first + len(window.words))
        batch = stack_windows([window]).to(device())
        top, lower = ranker(batch)
        sums.index_add_(0, cues[inside, SENTENCE], lower)
        logits = ranker.tagger.head_logits(top)
        heads = ((logits > LEAST_HEAD_LOGIT).any(1) | is_wanted[inside]).nonzero()[:, 0]
        tags, pointers = ranker.tagger(top, cues[inside, SENTENCE], heads)
        words = heads + inside.start
        parts.append(
            (
                words,
                logits[heads],
                torch.stack([tag.argmax(1) for tag in tags], dim=1),
                words[:, None] + pointers.argmax(2) - POINTER_REACH,
                torch.stack([ranker.embeddings(batch)[heads], lower[heads]], dim=1).half(),
                top[heads],
            )
        )
    words, logits, *described, vectors = map(torch.cat, zip(*parts, strict=True))
    rows = ((logits[:, ENTITY] > LEAST_HEAD_LOGIT) | is_wanted[words]).nonzero()[:, 0]
    ranks = torch.arange(len(rows), device=device())
    scored = _pairs(ranker, Heads(vectors[rows], cues[words[rows]], ranks))
    pairs, pair_logits = map(torch.cat, zip(*scored, strict=True))
    means = (sums / cues[:, SENTENCE].bincount()[:, None]).half()
    tensors = words, logits, *described, means, rows[pairs], pair_logits
    return Reading(*(tensor.cpu().numpy() for tensor in tensors))


def _pairs(ranker: HeadRanker, heads: Heads) -> Iterator[tuple[Tensor, Tensor]]:
    """A few anaphors at a time, each against those within reach, so that the time is linear."""
    for start in range(0, max(len(heads.ranks), 1), HEADS_PER_PASS):
        stop = start + HEADS_PER_PASS
        later, earlier = (
            Heads(*(part[None, first:stop] for part in heads))
            for first in (start, max(start - REACH, 0))
        )
        logits = ranker.pairs(later, earlier, heads.ranks.new_zeros(1))[0]
        gaps = later.ranks.T - earlier.ranks
        rows, columns = ((logits > LEAST_PAIR_LOGIT) & (gaps > 0) & (gaps <= REACH)).nonzero().T
        yield (
            torch.stack([earlier.ranks[0, columns], later.ranks[0, rows]], 1),
            logits[rows, columns],
        )
