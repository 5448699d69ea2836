"""Which cues two head words share."""

import torch
from torch import Tensor

from corefweave.components.within.head_ranker.cues import (
    INITIALS,
    PREVIOUS,
    QUOTATION,
    RUN,
    RUN_START,
    RUN_WORDS,
    SENTENCE,
    STEM,
    WORD,
)

MATCHES = 15


def matches(later: Tensor, earlier: Tensor) -> Tensor:
    """From [texts, heads, cues] twice, to [texts, later, earlier, MATCHES]."""
    one, other = later[:, :, None], earlier[:, None]

    def same(mine: int, theirs: int) -> Tensor:
        return (one[..., mine] == other[..., theirs]) & (one[..., mine] != 0)

    both_named = (one[..., RUN] != 0) & (other[..., RUN] != 0)
    same_sentence = one[..., SENTENCE] == other[..., SENTENCE]
    columns = [
        *(same(cue, cue) for cue in (WORD, STEM, PREVIOUS, RUN, RUN_START, QUOTATION)),
        same(WORD, WORD) & same(PREVIOUS, PREVIOUS),
        same(WORD, PREVIOUS) | same(PREVIOUS, WORD),
        same(INITIALS, INITIALS) & ~same(RUN, RUN),
        (one[..., WORD, None] == other[..., RUN_WORDS]).any(-1),
        (one[..., RUN_WORDS] == other[..., WORD, None]).any(-1),
        both_named,
        same_sentence & same(RUN, RUN),
        same_sentence,
        (one[..., QUOTATION] != 0) != (other[..., QUOTATION] != 0),
    ]
    return torch.stack(columns, dim=-1)
