"""The joint pass: mention vectors from an encoder that reads a whole bridged text."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.components.resolver.int8 import Int8Layers
from corefweave.config import EncoderSettings, ResolverSettings
from corefweave.documents import KINDS
from corefweave.encoders.torch_backend import Encoder, Marks
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device, pad
from corefweave.nn.layers import span_means, span_weights
from corefweave.text.collection import Collection, MentionSpan

# What a marked word may be. Stored weights depend on the order.
FLAGS = ("asked", *KINDS, "repeated", "first document", "last document", "bridge")
BRIDGE = 2  # the segment after 0 and 1, which are the first and the last sentence
NOISE = 0.3  # cached states are the same in every step, and would be learnt by heart
BIAS_SCALE = 5.0  # attention biases must move by whole logits at an adapter's learning rate


class Reading(NamedTuple):
    text: tuple[int, ...]  # sentences; the mentions are in the first and the last
    mentions: Sequence[MentionSpan]


def make_joint_encoder(
    settings: ResolverSettings, cached: EncoderSettings | None
) -> "SplitEncoder | WholeEncoder":
    if cached is None:
        return WholeEncoder(Encoder(str(settings.whole_encoder)), settings)
    encoder = Encoder(settings.whole_encoder or cached.name)
    if settings.is_whole or not encoder.splittable:
        return WholeEncoder(encoder, settings)
    return SplitEncoder(encoder, cached.layers[-1], settings.adapter_rank)


class WholeEncoder(nn.Module):
    """The paper's way: every layer reads, and trains on, the whole text."""

    def __init__(self, encoder: Encoder, settings: ResolverSettings) -> None:
        super().__init__()
        self.encoder = encoder
        encoder.unfreeze_top(encoder.depth, settings.adapter_rank)
        self.marks = None
        if settings.marked:
            self.marks = nn.Parameter(0.02 * torch.randn(len(FLAGS), encoder.width))
        self._int8: Int8Layers | None = None

    def use_int8(self, weights: Path) -> None:
        """From now on it cannot be trained. The `weights` are those that it has loaded."""
        marks = torch.zeros(len(FLAGS), self.encoder.width) if self.marks is None else self.marks
        self._int8 = Int8Layers(self.encoder, marks, weights)
        del self.encoder.model

    def length(self, collection: Collection, text: Sequence[int]) -> int:
        return _token_count(self.encoder, collection, text)

    def forward(
        self, collection: Collection, vectors: Vectors, readings: Sequence[Reading]
    ) -> Tensor:
        """[mentions, width], reading after reading."""
        ids, flags, spans, size = [], [], [], 0
        for reading in readings:
            tokens = self.encoder.to_tokens([collection.sentences[s].words for s in reading.text])
            of_words, mentions = _flags(collection, reading)
            word_of = np.searchsorted(tokens.words[:, 0], np.arange(len(tokens.ids) - 1), "right")
            flags.append(torch.from_numpy(np.pad(of_words[word_of[1:] - 1], ((1, 1), (0, 0)))))
            ids.append(torch.from_numpy(tokens.ids))
            spans.append(size + tokens.words[mentions - [0, 1], [0, 1]])
            size += len(tokens.ids)
        if self._int8:
            states = torch.cat(self._int8(ids, flags))
        else:
            layers = self.encoder(ids, [self.encoder.depth], Marks(flags, self.marks))
            states = torch.cat(layers)[:, 0]
        return span_means(states, torch.from_numpy(np.concatenate(spans)).to(device()))


def _token_count(encoder: Encoder, collection: Collection, sentences: Iterable[int]) -> int:
    return sum(len(encoder.to_tokens([collection.sentences[s].words]).ids) for s in sentences)


def _flags(collection: Collection, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """[words, FLAGS], and [mentions, 2]: the words of those that the reading asks about."""
    sentences = [collection.sentences[number] for number in reading.text]
    bounds = list(accumulate((len(sentence.words) for sentence in sentences), initial=0))
    starts = dict(zip(reading.text, bounds, strict=False))

    def words_of(mention: MentionSpan) -> tuple[int, int]:
        start = starts[mention.sentence]
        return start + mention.words.start, start + mention.words.stop

    flags = {name: np.zeros(bounds[-1], int) for name in FLAGS}
    for sentence, words in zip(sentences, starmap(slice, pairwise(bounds)), strict=True):
        flags["first document"][words] = sentence.document == sentences[0].document
        flags["last document"][words] = sentence.document == sentences[-1].document
    flags["bridge"][bounds[1] : bounds[-2]] = 1
    ends = list(dict.fromkeys([reading.text[0], reading.text[-1]]))
    for end, repeated in zip(ends, _repeated(collection, ends), strict=True):
        flags["repeated"][starts[end] : starts[end] + len(repeated)] = repeated
        for mention in (collection.mentions[m] for m in collection.sentence_mentions[end]):
            flags[mention.kind][slice(*words_of(mention))] = 1
    for mention in reading.mentions:
        flags["asked"][slice(*words_of(mention))] = 1
    return np.column_stack([*flags.values()]), np.array([*map(words_of, reading.mentions)])


def _repeated(collection: Collection, ends: Sequence[int]) -> list[list[bool]]:
    """For each word of one sentence or two, whether the other has it too."""
    language, sentences = collection.language, [collection.sentences[end].words for end in ends]
    lemmas = [[language.lemma(w) if language.is_content(w) else None for w in s] for s in sentences]
    shared = set(lemmas[0]).intersection(lemmas[1]) - {None} if len(ends) == 2 else set()
    return [[lemma in shared for lemma in sentence] for sentence in lemmas]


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

    def length(self, collection: Collection, text: Sequence[int]) -> int:
        return _token_count(self.encoder, collection, {text[0], text[-1]})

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
    repeated = [
        span_weights(state.words[words], len(state.tokens)).sum(0) > 0
        for state, words in zip(states, _repeated(collection, ends), strict=True)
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
