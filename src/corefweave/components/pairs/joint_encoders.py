"""The joint pass: mention vectors from an encoder that reads a whole bridged text."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn

from corefweave.config import EncoderSettings, ResolverSettings
from corefweave.encoders.torch_backend import Encoder
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import pad
from corefweave.nn.layers import span_weights
from corefweave.text.collection import Collection, MentionSpan

BRIDGE = 2  # the segment after 0 and 1, which are the first and the last sentence
NOISE = 0.3  # cached states are the same in every step, and would be learnt by heart
BIAS_SCALE = 5.0  # attention biases must move by whole logits at an adapter's learning rate


class Reading(NamedTuple):
    text: tuple[int, ...]  # sentences; the mentions are in the first and the last
    mentions: Sequence[MentionSpan]


def make_joint_encoder(
    settings: ResolverSettings, cached: EncoderSettings
) -> "SplitEncoder | WholeEncoder":
    encoder = Encoder(settings.whole_encoder or cached.name)
    if settings.whole_encoder or not encoder.splittable:
        return WholeEncoder(encoder, settings.adapter_rank)
    return SplitEncoder(encoder, cached.layers[-1], settings.adapter_rank)


class WholeEncoder(nn.Module):
    """The paper's way: every layer reads, and trains on, the whole text."""

    def __init__(self, encoder: Encoder, adapter_rank: int) -> None:
        super().__init__()
        self.encoder = encoder
        encoder.unfreeze_top(encoder.depth, adapter_rank)

    def forward(
        self, collection: Collection, vectors: Vectors, readings: Sequence[Reading]
    ) -> Tensor:
        """[mentions, width], reading after reading."""
        texts = [[collection.sentences[s].words for s in reading.text] for reading in readings]
        tokenized = self.encoder.tokenize(texts)
        spans, focus = [], [torch.zeros_like(tokens.ids) for tokens in tokenized]
        for number, (reading, text) in enumerate(zip(readings, texts, strict=True)):
            starts = dict(zip(reading.text, accumulate(map(len, text), initial=0), strict=False))
            for mention in reading.mentions:
                words = tokenized[number].words[starts[mention.sentence] :][mention.words]
                spans.append((number, slice(int(words[0, 0]), int(words[-1, 1]))))
                focus[number][spans[-1][1]] = 1
        outputs = self.encoder([tokens.ids for tokens in tokenized], [self.encoder.depth], focus)
        return torch.stack([outputs[number][span, 0].mean(0) for number, span in spans])


class SplitEncoder(nn.Module):
    """Only the layers above the cached ones read the text jointly.

    They rewrite the two mention sentences. The bridge is attended to but not rewritten, and the
    last layer is computed for the mentions alone, which together save two fifths of the work.
    """

    def __init__(self, encoder: Encoder, cached_layers: int, adapter_rank: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.layers = range(cached_layers, encoder.depth)
        encoder.unfreeze_top(len(self.layers), adapter_rank)
        self.segment = nn.Parameter(0.02 * torch.randn(BRIDGE + 1, encoder.width))
        self.repeated = nn.Parameter(0.02 * torch.randn(encoder.width))
        # For each layer and head, the pull of a token's own sentence, the other one and the bridge.
        heads = encoder.model.config.num_attention_heads
        self.reach = nn.Parameter(
            torch.tensor([0.0, -0.5, -2.0]).repeat(len(self.layers), heads, 1) / BIAS_SCALE
        )

    def forward(
        self, collection: Collection, vectors: Vectors, readings: Sequence[Reading]
    ) -> Tensor:
        """[mentions, width], reading after reading."""
        inputs = [_split_input(collection, vectors, reading) for reading in readings]
        states, mask = pad([each.tokens for each in inputs])
        segments, _ = pad([each.segments for each in inputs])
        repeated, _ = pad([each.repeated for each in inputs])
        spans, is_mention = pad([each.spans for each in inputs])
        bridge, in_bridge = pad([each.bridge for each in inputs])

        states = states + self.segment[segments] + repeated[..., None] * self.repeated
        if self.training:
            states = states + NOISE * states[mask].std(0).median() * torch.randn_like(states)
        bridge = bridge + self.segment[BRIDGE]
        visible = torch.cat([mask, in_bridge], dim=1)[:, None, None]
        for reach, layer in zip(self.reach, self.layers, strict=True):
            context, query_segments = torch.cat([states, bridge], dim=1), segments
            if layer == self.layers[-1]:
                states = span_weights(spans, states.shape[1]) @ states
                query_segments = segments.gather(1, spans[..., 0])
            across = (query_segments[..., None] != segments[:, None]).long()
            origin = nn.functional.pad(across, (0, bridge.shape[1]), value=BRIDGE)
            bias = nn.functional.one_hot(origin, BRIDGE + 1).float() @ reach.T * BIAS_SCALE
            bias = bias.permute(0, 3, 1, 2).masked_fill(~visible, -1e4)
            states = self.encoder.run_layer(layer, states, context, bias)
        return states[is_mention]


class _SplitInput(NamedTuple):
    tokens: Tensor  # [tokens, width]: the text's first and last sentence
    segments: Tensor  # [tokens]: which of the two
    repeated: Tensor  # [tokens]: whether the other has this word too
    spans: Tensor  # [mentions, 2]
    bridge: Tensor  # [tokens, width]: the sentences between them


def _split_input(collection: Collection, vectors: Vectors, reading: Reading) -> _SplitInput:
    ends = list(dict.fromkeys([reading.text[0], reading.text[-1]]))
    states = [vectors[sentence] for sentence in ends]
    language, sentences = collection.language, [collection.sentences[end].words for end in ends]
    lemmas = [[language.lemma(w) if language.is_content(w) else None for w in s] for s in sentences]
    shared = set(lemmas[0]).intersection(lemmas[1]) - {None} if len(ends) == 2 else set()
    repeated = [
        span_weights(state.words[[word in shared for word in words]], len(state.tokens)).sum(0) > 0
        for state, words in zip(states, lemmas, strict=True)
    ]
    spans = []
    for mention in reading.mentions:
        end = ends.index(mention.sentence)
        spans.append(
            torch.tensor(states[end].token_span(mention.words)) + end * len(states[0].tokens)
        )
    bridge = [vectors[sentence].tokens[1:-1, -1] for sentence in reading.text[1:-1]]
    return _SplitInput(
        torch.cat([state.tokens[:, -1] for state in states]).float(),
        torch.cat([torch.full((len(state.tokens),), end) for end, state in enumerate(states)]),
        torch.cat(repeated),
        torch.stack(spans),
        torch.cat([torch.zeros(0, vectors.width), *bridge]),
    )
