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
from corefweave.components.within.head_ranker.labels import MATCHES


def matches(later: Tensor, earlier: Tensor) -> Tensor:
    """From [texts, heads, cues] twice, to [texts, later, earlier, MATCHES]."""
    one, other = later[:, :, None], earlier[:, None]

    def same(mine: int, theirs: int) -> Tensor:
        return (one[..., mine] == other[..., theirs]) & (one[..., mine] != 0)

    same_sentence = one[..., SENTENCE] == other[..., SENTENCE]
    columns = {
        "word": same(WORD, WORD),
        "stem": same(STEM, STEM),
        "previous word": same(PREVIOUS, PREVIOUS),
        "run": same(RUN, RUN),
        "start of the run": same(RUN_START, RUN_START),
        "quotation": same(QUOTATION, QUOTATION),
        "two words": same(WORD, WORD) & same(PREVIOUS, PREVIOUS),
        "word and previous word": same(WORD, PREVIOUS) | same(PREVIOUS, WORD),
        "initials": same(INITIALS, INITIALS) & ~same(RUN, RUN),
        "word in the earlier run": (one[..., WORD, None] == other[..., RUN_WORDS]).any(-1),
        "word in the later run": (one[..., RUN_WORDS] == other[..., WORD, None]).any(-1),
        "both in runs": (one[..., RUN] != 0) & (other[..., RUN] != 0),
        "run and sentence": same_sentence & same(RUN, RUN),
        "sentence": same_sentence,
        "one is quoted": (one[..., QUOTATION] != 0) != (other[..., QUOTATION] != 0),
    }
    return torch.stack([columns[name] for name in MATCHES], dim=-1)
