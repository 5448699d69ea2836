"""Training the span ranker."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from corefweave.components.within.span_ranker.inputs import Input
from corefweave.components.within.span_ranker.ranker import Gold, Ranker, mention_places
from corefweave.components.within.span_ranker.upper_layers import UpperLayers
from corefweave.config import RankerSettings
from corefweave.encoders.vectors import Vectors
from corefweave.nn.training import Run, dealer, fit
from corefweave.text.collection import Collection

SAMPLED_TEXTS = 60  # which give each input its mean and spread


def gold_of(collection: Collection, text: Input, longest: int) -> Gold:
    document = collection.documents[text.document]
    chain_of = {(m.start, m.end): m.chain for m in document.mentions or ()}
    numbers = {chain: number for number, chain in enumerate(dict.fromkeys(chain_of.values()))}
    chains = torch.full((len(text.terms), longest), -1, dtype=torch.int32)
    for mention, first, last in mention_places(collection, text):
        if last - first < longest:
            chains[first, last - first] = numbers[chain_of[mention.span]]
    includes = [
        (numbers[whole], numbers[part])
        for whole, parts in (document.includes or {}).items()
        for part in parts
        if whole in numbers and part in numbers
    ]
    return Gold(chains, torch.tensor(includes, dtype=torch.long).view(-1, 2))


def train_ranker(
    collection: Collection,
    vectors: Vectors,
    texts: Sequence[Input],
    settings: RankerSettings,
    run: Run,
    *,
    name: str,
) -> Ranker:
    torch.manual_seed(run.seed)
    cached = settings.cached(vectors.settings)
    ranker = Ranker(cached, vectors.width, settings)
    upper = UpperLayers(cached, settings) if settings.upper_layers else None
    ranker.upper = upper
    with torch.no_grad():
        sample = [ranker.words(vectors, text).cpu() for text in texts[:SAMPLED_TEXTS]]
    ranker.finder.standardise.fit(torch.cat(sample).flatten(1))
    gold = [gold_of(collection, text, settings.longest_span) for text in texts]

    def loss(batch: np.ndarray) -> Tensor:
        return torch.stack([ranker.loss(vectors, texts[i], gold[i]) for i in batch]).mean()

    batches = dealer(len(texts), settings.batch_size)
    gentle = None if settings.adapter_rank else upper or ranker.encoder
    fit(ranker, batches, loss, settings, run, name=name, gentle=gentle)
    return ranker
