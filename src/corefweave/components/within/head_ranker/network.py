"""The ranker's networks: a tagger of head words, and a scorer of their pairs, on one encoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from corefweave.components.within.head_ranker import cues
from corefweave.components.within.head_ranker.labels import (
    CONVENTIONS,
    MATCHES,
    POINTER_REACH,
    POINTERS,
    TAGS,
)
from corefweave.components.within.head_ranker.matches import matches
from corefweave.components.within.head_ranker.windows import MARKS
from corefweave.config import HeadRankerSettings
from corefweave.documents import KINDS
from corefweave.encoders.torch_backend import Encoder
from corefweave.nn.devices import device, encoder_precision
from corefweave.nn.layers import feed_forward, span_means

POINTER_WIDTH = 32
PRODUCTS, PRODUCT_WIDTH = 16, 32
BUCKETS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 32, 48, 64, 128, 256)


class WindowBatch(NamedTuple):
    ids: Tensor  # [windows, tokens], or -1 on the padding
    marks: Tensor  # [windows, tokens]
    words: Tensor  # [words, 2]: as in a window, but counting through the whole batch

    def to(self, device: torch.device) -> "WindowBatch":
        return WindowBatch(*(tensor.to(device) for tensor in self))


class Tagged(NamedTuple):
    tags: list[Tensor]  # for each of TAGS: [heads, classes]
    pointers: Tensor  # [heads, POINTERS, 2 * POINTER_REACH + 1]


class Heads(NamedTuple):
    """Each is [texts, heads, ...]."""

    vectors: Tensor
    cues: Tensor
    ranks: Tensor  # among the heads of the text


class Tagger(nn.Module):
    def __init__(self, inputs: int, settings: HeadRankerSettings) -> None:
        super().__init__()
        self.is_head = feed_forward(inputs, settings.width, len(KINDS), settings.dropout)
        self.sizes = [
            *map(len, TAGS.values()),
            len(POINTERS) * POINTER_WIDTH,
            len(POINTERS) * (2 * POINTER_REACH + 1),
        ]
        self.describe = feed_forward(inputs, settings.width, sum(self.sizes), settings.dropout)
        self.keys = nn.Linear(inputs, len(POINTERS) * POINTER_WIDTH)

    def head_logits(self, words: Tensor) -> Tensor:
        """[words, KINDS]: that a word heads a mention of each kind."""
        return self.is_head(words).float()

    def forward(self, words: Tensor, sentence_of: Tensor, heads: Tensor) -> Tagged:
        """No pointer leaves its sentence."""
        *tags, queries, priors = self.describe(words[heads]).float().split(self.sizes, dim=1)
        steps = torch.arange(-POINTER_REACH, POINTER_REACH + 1, device=words.device)
        places = heads[:, None] + steps
        inside = places.clamp(0, words.shape[0] - 1)
        keys = self.keys(words).unflatten(1, (len(POINTERS), -1)).permute(1, 2, 0)
        logits = queries.unflatten(1, (len(POINTERS), -1)).transpose(0, 1) @ keys
        logits = logits.gather(2, inside.expand(len(POINTERS), -1, -1)).transpose(0, 1)
        logits = logits.float() / POINTER_WIDTH**0.5 + priors.unflatten(1, (len(POINTERS), -1))
        sides = steps.new_tensor([*POINTERS.values()])[:, None] * steps >= 0
        allowed = (places == inside) & (sentence_of[inside] == sentence_of[heads, None])
        return Tagged(tags, logits.masked_fill(~(allowed[:, None] & sides), -1e4))


class PairScorer(nn.Module):
    def __init__(self, inputs: int, settings: HeadRankerSettings) -> None:
        super().__init__()
        width = settings.width // 4
        self.sizes = [PRODUCTS * PRODUCT_WIDTH, width]
        self.as_anaphor, self.as_antecedent = (
            feed_forward(inputs, settings.width, sum(self.sizes), settings.dropout) for _ in "ab"
        )
        self.features = nn.Linear(PRODUCTS + len(MATCHES) + 3 * (len(BUCKETS) + 1), width)
        self.conventions = nn.Embedding(CONVENTIONS, width, padding_idx=0)
        nn.init.zeros_(self.conventions.weight)
        self.output = nn.Sequential(nn.GELU(), feed_forward(width, width // 2, 1, 0))

    def forward(self, later: Heads, earlier: Heads, conventions: Tensor) -> Tensor:
        """[texts, later, earlier]: the logit that two heads are in one chain."""
        queries, anaphors = self.as_anaphor(later.vectors).split(self.sizes, dim=2)
        keys, antecedents = self.as_antecedent(earlier.vectors).split(self.sizes, dim=2)
        queries, keys = (s.unflatten(2, (PRODUCTS, -1)).transpose(1, 2) for s in (queries, keys))
        products = (queries / PRODUCT_WIDTH**0.5 @ keys.transpose(2, 3)).permute(0, 2, 3, 1)
        places = (
            torch.stack([h.ranks, h.cues[..., cues.POSITION], h.cues[..., cues.SENTENCE]], dim=2)
            for h in (later, earlier)
        )
        gaps = next(places)[:, :, None] - next(places)[:, None]
        steps = (gaps[..., None] >= gaps.new_tensor((0, *BUCKETS))).flatten(3)
        facts = [3 * matches(later.cues, earlier.cues).to(products), steps.to(products)]
        hidden = self.features(torch.cat([products, *facts], dim=3))
        anaphors = anaphors + self.conventions(conventions)[:, None].to(anaphors)
        hidden = hidden + anaphors[:, :, None] + antecedents[:, None]
        return 3 * self.output(hidden)[..., 0].float() + products[..., :2].float().sum(3) - 3


class HeadRanker(nn.Module):
    def __init__(self, settings: HeadRankerSettings) -> None:
        super().__init__()
        self.encoder = Encoder(settings.encoder)
        self.encoder.shrink(settings.layers, settings.window)
        self.encoder.unfreeze_top(settings.trained_layers, settings.adapter_rank)
        # Frozen, rare words keep their meaning, and the weights that are stored are half the size.
        self.encoder.model.get_input_embeddings().requires_grad_(False)
        for module in self.encoder.modules():
            if isinstance(module, nn.Dropout) and device().type == "cpu":
                module.p = 0.0  # slow there, where no training is long enough to need it
        width = self.encoder.width
        self.marks = nn.Embedding(MARKS, width, padding_idx=0)
        nn.init.zeros_(self.marks.weight)
        self.norm = nn.LayerNorm(width)
        self.tagger, self.pairs = Tagger(width, settings), PairScorer(width, settings)

    def forward(self, windows: WindowBatch) -> tuple[Tensor, Tensor]:
        """[words, width] twice: the top layer, and a lower one that shows more of their sense."""
        _, *layers = self.tokens(windows.ids.clamp(min=0), windows.marks, (windows.ids >= 0).long())
        top, lower = (span_means(layer.flatten(0, 1), windows.words) for layer in layers)
        return self.norm(top), lower

    def tokens(self, ids: Tensor, marks: Tensor, mask: Tensor | None = None) -> list[Tensor]:
        """[windows, tokens, width]: each token by itself, in the top layer, and in the lower."""
        embedded = self.encoder.model.get_input_embeddings()(ids)
        with encoder_precision():
            states = self.encoder.model(
                inputs_embeds=embedded + self.marks(marks),
                attention_mask=mask,
                output_hidden_states=True,
            ).hidden_states
        return [embedded, states[-1].float(), states[self.encoder.depth * 2 // 3].float()]
