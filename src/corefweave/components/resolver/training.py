"""Training the discourse resolver."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from corefweave.components.linking.table import are_linked, training_weights
from corefweave.components.resolver.network import (
    Discourse,
    Resolver,
    kind_groups,
    make_examples,
)
from corefweave.config import ResolverSettings
from corefweave.documents import KINDS, Kind
from corefweave.errors import CorefweaveError
from corefweave.nn.training import Run, dealer, fit


def train_resolver(
    discourse: Discourse,
    candidates: pd.DataFrame,
    settings: ResolverSettings,
    run: Run,
    *,
    name: str,
) -> Resolver:
    torch.manual_seed(run.seed)
    resolver = Resolver(settings, discourse.vectors.settings, discourse.vectors.width)
    kinds = kind_groups(settings)[name]
    fit_resolver(resolver, discourse, candidates, settings, run, name=name, kinds=kinds)
    return resolver


def fit_resolver(
    resolver: Resolver,
    discourse: Discourse,
    candidates: pd.DataFrame,
    settings: ResolverSettings,
    run: Run,
    *,
    name: str,
    kinds: Sequence[Kind] = KINDS,
    cheap_share: float = 0,
) -> None:
    """It learns what to add to `cheap_share` of each candidate's logit."""
    examples = make_examples(candidates, kinds)
    if not examples:
        raise CorefweaveError(f"The train split gives the {name} no candidate pair to learn from.")
    resolver.calibrate(discourse, examples[:: len(examples) // 100 + 1])

    pairs = candidates[["first", "second"]].to_numpy()
    linked = are_linked(discourse.collection, pairs)
    weights = training_weights(pairs, linked)
    weights /= settings.batch_size * np.mean([weights[example.rows].sum() for example in examples])
    offsets = cheap_share * candidates.logit.to_numpy() if cheap_share else np.zeros(len(pairs))

    def loss(batch: np.ndarray) -> Tensor:
        chosen = [examples[index] for index in batch]
        logits, rows = resolver(discourse, chosen), np.concatenate([e.rows for e in chosen])
        wanted, weight, offset = (
            torch.from_numpy(values[rows]).to(logits) for values in (linked, weights, offsets)
        )
        return nn.functional.binary_cross_entropy_with_logits(
            logits + offset, wanted, weight, reduction="sum"
        )

    lengths = resolver.lengths(discourse, examples)
    batches = dealer(len(examples), settings.batch_size, lengths)
    fit(resolver, batches, loss, settings, run, name=name)
