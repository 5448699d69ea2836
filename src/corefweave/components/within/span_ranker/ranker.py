"""The span ranker, after Lee et al. 2018 without higher-order inference."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from corefweave.components.within.span_ranker import upper_layers
from corefweave.components.within.span_ranker.inputs import Input
from corefweave.components.within.span_ranker.pairs import Antecedents, PairScorer
from corefweave.components.within.span_ranker.spans import SpanFinder, Spans
from corefweave.config import EncoderSettings, RankerSettings
from corefweave.encoders.torch_backend import Encoder
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device, encoder_precision
from corefweave.nn.layers import span_means
from corefweave.nn.weights import load_weights, save_weights
from corefweave.text.collection import Collection, MentionSpan

FILE = "ranker.safetensors"


class Gold(NamedTuple):
    chains: Tensor  # [words, longest]: the chain of the span from each word, or -1
    includes: Tensor  # [pairs, 2]: a chain, and one of its parts


class Ranker(nn.Module):
    def __init__(self, cached: EncoderSettings, width: int, settings: RankerSettings) -> None:
        super().__init__()
        self.layers = layers = cached.layers
        views = len(layers) + bool(settings.upper_layers)
        self.finder = SpanFinder(views * width, settings)
        self.pairs = PairScorer(views + 2, settings)
        self.upper: upper_layers.Layers | None = None  # set by training or loading
        self.encoder = None
        if settings.trained_layers:
            self.encoder = Encoder(cached.name)
            self.encoder.keep_lower(layers[-1])
            dropped = self.encoder.depth - layers[-1]
            self.encoder.unfreeze_top(dropped + settings.trained_layers, settings.adapter_rank)

    @classmethod
    def load(
        cls, folder: Path, cached: EncoderSettings, width: int, settings: RankerSettings
    ) -> "Ranker":
        ranker = load_weights(cls(cached, width, settings), folder / FILE)
        if settings.upper_layers:
            ranker.upper = upper_layers.load_upper_layers(folder, cached, settings)
        return ranker

    def save(self, folder: Path) -> None:
        """The upper layers have a file of their own, which a CPU reads only to export them."""
        upper, self.upper = self.upper, None
        save_weights(self, folder / FILE)
        if isinstance(upper, nn.Module):
            save_weights(upper, folder / upper_layers.FILE)
        self.upper = upper

    def forward(
        self, vectors: Vectors, text: Input, wanted: Tensor | None, only_wanted: bool = False
    ) -> tuple[Spans, Antecedents, Tensor]:
        text = Input._make(p.to(device()) if isinstance(p, Tensor) else p for p in text)
        words = self.words(vectors, text)
        with encoder_precision():
            spans, logits = self.finder(
                words, text, None if wanted is None else wanted.to(device()), only_wanted
            )
            return spans, self.pairs(spans, text), logits

    def words(self, vectors: Vectors, text: Input) -> Tensor:
        """[words, layers, width]: from the cache or, if some layers train, passage by passage."""
        if self.upper is not None:
            return upper_layers.word_vectors(vectors, text.sentences, len(self.layers), self.upper)
        if self.encoder is None:
            return vectors.words(text.sentences).to(device())
        tokenized = self.encoder.tokenize(vectors.passages(text.sentences))
        states = self.encoder([tokens.ids for tokens in tokenized], vectors.settings.layers)
        pairs = zip(states, tokenized, strict=True)
        return torch.cat([span_means(rows, tokens.words.to(device())) for rows, tokens in pairs])

    def loss(self, vectors: Vectors, text: Input, gold: Gold) -> Tensor:
        chains, includes = gold.chains.to(device()).long(), gold.includes.to(device())
        spans, antecedents, logits = self(vectors, text, chains >= 0)
        real = logits.isfinite()
        mentions = binary_cross_entropy_with_logits(
            logits[real], (chains >= 0)[real].float(), reduction="sum"
        )
        anaphors = chains[spans.first, spans.last - spans.first]
        theirs = anaphors[antecedents.spans]
        linked = (theirs == anaphors[:, None]) & (theirs >= 0) & antecedents.logits.isfinite()
        links = _marginal(antecedents.logits, linked) + _marginal(antecedents.coarse, linked) / 4
        ends = torch.stack([anaphors[:, None].expand_as(theirs), theirs], dim=2)
        parts = _inclusion(antecedents.includes, torch.stack([ends, ends.flip(2)], dim=2), includes)
        return (links + mentions / 2 + parts) / 200


def _marginal(logits: Tensor, linked: Tensor) -> Tensor:
    """Any gold antecedent will do; a span without one must choose none."""
    logits = nn.functional.pad(logits, (1, 0))
    right = torch.cat([~linked.any(1, keepdim=True), linked], dim=1)
    return (logits.logsumexp(1) - logits.masked_fill(~right, -torch.inf).logsumexp(1)).sum()


def _inclusion(logits: Tensor, chains: Tensor, gold: Tensor) -> Tensor:
    """A chain includes another if any pair of their mentions says so."""
    real = logits.isfinite()
    logits, chains = logits[real], chains[real]
    matches = (chains == gold[:, None]).all(2)  # [gold pairs, mention pairs]
    matches = matches[matches.any(1)]
    found = logits.masked_fill(~matches, -torch.inf).logsumexp(1)
    return 2 * softplus(-found).sum() + softplus(logits[~matches.any(0)]).sum()


def mention_places(collection: Collection, text: Input) -> Iterator[tuple[MentionSpan, int, int]]:
    """The document's own mentions, each with its first and last word in the document."""
    before = 0
    for sentence in text.sentences:
        for mention in map(collection.mentions.__getitem__, collection.sentence_mentions[sentence]):
            yield mention, before + mention.words.start, before + mention.words.stop - 1
        before += len(collection.sentences[sentence].words)
