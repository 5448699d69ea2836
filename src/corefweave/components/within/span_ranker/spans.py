"""From word vectors to the few spans that may be mentions."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, gelu, normalize

from corefweave.components.within.span_ranker.inputs import TAG_BUCKETS, Input
from corefweave.config import RankerSettings
from corefweave.nn.layers import Standardise, in_float32

TAG_WIDTH = 64
SCORER_WIDTH = 96
LAYERS = 2
WINDOW = 40  # words; an LSTM reads many windows at once several times faster than one long text


class Spans(NamedTuple):
    """In the order of their first words, then their last."""

    first: Tensor
    last: Tensor
    logits: Tensor  # of being a mention
    vectors: Tensor  # [spans, width]
    words: Tensor  # [spans, longest]: padded with the last word
    attention: Tensor  # [spans, longest]: zero on the padding
    views: list[Tensor]  # unit vectors, whose cosines show how alike two spans are


class SpanFinder(nn.Module):
    def __init__(self, inputs: int, settings: RankerSettings) -> None:
        super().__init__()
        width = settings.width // 2 * 2
        self.settings = settings
        self.standardise = Standardise(inputs)
        self.dropout = nn.Dropout(settings.dropout)
        self.tags = nn.EmbeddingBag(TAG_BUCKETS, TAG_WIDTH, mode="sum", padding_idx=0)
        self.project, self.project_tags = nn.Linear(inputs, width), nn.Linear(TAG_WIDTH, width)
        self.context = nn.ModuleList(
            nn.LSTM(width, width // 2, batch_first=True, bidirectional=True) for _ in range(LAYERS)
        )
        self.norm = nn.LayerNorm(width)
        self.roles = nn.Linear(width, 3 * SCORER_WIDTH)  # as a first, a last and an inner word
        self.sizes = nn.Embedding(settings.longest_span, SCORER_WIDTH)
        self.score = nn.Linear(SCORER_WIDTH, 1)
        nn.init.constant_(self.score.bias, -4)
        self.attend = nn.Linear(width, 1)
        self.describe = nn.Linear(3 * width + SCORER_WIDTH + TAG_WIDTH, width)

    def forward(
        self, vectors: Tensor, text: Input, wanted: Tensor | None, only_wanted: bool
    ) -> tuple[Spans, Tensor]:
        """The best spans, and every span's logit as [words, longest].

        `vectors` is [words, layers, width]. `wanted`, shaped as the logits, is kept from pruning.
        """
        plain = self.standardise(vectors.flatten(1))
        tags = self.tags(text.tags) / 3
        words = self.dropout(gelu(self.project(plain))) + self.project_tags(tags)
        for depth, layer in enumerate(self.context):  # which compress the encoder's vectors
            shift = depth * WINDOW // LAYERS  # so that each layer reads across the other's cuts
            padded = nn.functional.pad(words, (0, 0, shift, -(shift + len(words)) % WINDOW))
            read = in_float32(layer, padded.view(-1, WINDOW, words.shape[1])).flatten(0, 1)
            words = words + self.dropout(read[shift : shift + len(words)])
        words = self.norm(words.float())

        logits = self._logits(words, text.sentence_of)
        count = max(round(self.settings.spans_per_word * len(words)), min(len(words), 8))
        kept = torch.zeros_like(logits, dtype=torch.bool)
        kept.view(-1)[logits.flatten().topk(count).indices] = not only_wanted
        first, extra = (kept if wanted is None else kept | wanted).nonzero().T

        steps = torch.arange(logits.shape[1], device=words.device)
        inside = first[:, None] + torch.minimum(steps, extra[:, None])
        attention = self.attend(words).float()[inside, 0]
        attention = attention.masked_fill(steps > extra[:, None], -torch.inf).softmax(1)

        def pooled(table: Tensor, weights: Tensor = attention) -> Tensor:
            return embedding_bag(inside, table.float(), mode="sum", per_sample_weights=weights)

        parts = words[first], words[first + extra], pooled(words), pooled(tags), self.sizes(extra)
        described = self.dropout(self.describe(torch.cat(parts, dim=1)))
        views = [
            *pooled(plain, attention.detach()).view(len(first), *vectors.shape[1:]).unbind(1),
            pooled(normalize(text.spellings.float())),
            pooled(text.spellings, (steps <= extra[:, None]).float()),
        ]
        unit = [normalize(view, eps=1e-4) for view in views]
        kept_logits = logits[first, extra]
        return Spans(first, first + extra, kept_logits, described, inside, attention, unit), logits

    def _logits(self, words: Tensor, sentence_of: Tensor) -> Tensor:
        """A column for each length, so that memory is linear. No span leaves its sentence."""
        as_first, as_last, as_inner = self.roles(words).float().chunk(3, dim=1)
        total, columns = torch.zeros_like(as_inner), []
        positions = torch.arange(len(words), device=words.device)
        for extra, size in enumerate(self.sizes.weight):
            total = total + as_inner.roll(-extra, 0)
            hidden = as_first + as_last.roll(-extra, 0) + total / (extra + 1) ** 0.5 + 0.3 * size
            fits = (sentence_of.roll(-extra) == sentence_of) & (positions + extra < len(words))
            columns.append(self.score(hidden.relu())[:, 0].float().masked_fill(~fits, -torch.inf))
        return torch.stack(columns, dim=1)
