"""Training the story linker's resolver on that linker's own doubts, and weighing it on dev."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from corefweave.components.base import ModelFiles
from corefweave.components.links import ReasonedLink, renumbered
from corefweave.components.resolver.network import Discourse, Resolver
from corefweave.components.resolver.training import fit_resolver
from corefweave.components.state import State
from corefweave.components.story.fitting import conll_with, gold_of
from corefweave.components.story.linker import BlockLinker
from corefweave.components.story.resolver import (
    WEIGHTS,
    StoryResolver,
    doubtful_pairs,
    resolver_settings,
    with_texts,
)
from corefweave.components.story.training_blocks import open_blocks
from corefweave.errors import CorefweaveError
from corefweave.nn.training import Run
from corefweave.nn.weights import read_tensors, save_weights
from corefweave.storage.progress import log
from corefweave.text.collection import Collection

RESOLVER_WEIGHTS = 0.0, 0.5, 0.75, 1.0, 1.25, 1.5


def train_story_resolver(
    train: Iterable[State],
    linker: BlockLinker,
    files: ModelFiles,
    run: Run,
    folder: Path,
    start: Path | None = None,
) -> None:
    """Its encoder's adapters and marks may `start` as those in another resolver's file."""
    settings, network = resolver_settings(files)
    found, most = [], files.read("settings.stories.block_mentions", int)
    for state in train:
        blocks = open_blocks(state, linker, most, is_train=True)
        doubts = (doubtful_pairs(state.collection, b.mentions, b.first, settings) for b in blocks)
        if tables := [pairs for pairs in doubts if len(pairs)]:
            found.append((state.collection, pd.concat(tables)))
    if not found:
        raise CorefweaveError(
            "The story linker doubts no pair of the train split's events, so a resolver has "
            "nothing to learn from. Leave it out, with story_resolver: {budget: 0}."
        )
    collection, pairs = _in_one_collection(found)
    log.info("The resolver learns from %d pairs of sentences.", pairs.text.nunique())
    torch.manual_seed(run.seed)
    resolver, discourse = Resolver(network, None), Discourse.of_text(collection)
    if start:
        trunk = {name: t for name, t in read_tensors(start).items() if name.startswith("trunk.")}
        resolver.load_state_dict(trunk, strict=False)
    name, share = "story-resolver", settings.cheap_share
    fit_resolver(resolver, discourse, pairs, network, run, name=name, cheap_share=share)
    save_weights(resolver, folder / WEIGHTS)


def _in_one_collection(
    found: list[tuple[Collection, pd.DataFrame]],
) -> tuple[Collection, pd.DataFrame]:
    """So that a batch can mix the corpora. Pairs with an unlabelled end are left out."""
    documents = [
        document.model_copy(update={"id": f"{number} {document.id}"})
        for number, (part, _) in enumerate(found)
        for document in part.documents
    ]
    whole, tables = Collection(documents), []
    places = {key: place for place, key in enumerate(whole.mention_keys())}
    for number, (part, pairs) in enumerate(found):
        numbers = [places[f"{number} {key[0]}", *key[1:]] for key in part.mention_keys()]
        tables.append(renumbered(pairs, np.array(numbers)))
    pairs = pd.concat(tables, ignore_index=True)
    ends = pairs[["first", "second"]].to_numpy()
    early, late = np.array([mention.sentence for mention in whole.mentions])[ends.T]
    are_labelled = pd.notna(np.array(whole.gold_chains(), object))[ends].all(1)
    return whole, with_texts(pairs.assign(early=early, late=late)[are_labelled])


def weigh_resolver(
    dev: Iterable[tuple[str, State]], linker: BlockLinker, files: ModelFiles, folder: Path
) -> dict[str, Any]:
    """The `weight` that is best on the dev sets, and their scores. The linker keeps its threshold,
    since in raw text the resolver leaves most pairs unread."""
    scores: dict[float, dict[str, float]] = {weight: {} for weight in RESOLVER_WEIGHTS}
    resolver = StoryResolver(folder, files)
    most = files.read("settings.stories.block_mentions", int)
    for name, state in ((name, state) for name, state in dev if gold_of(state, "event")):
        links = {weight: list[ReasonedLink]() for weight in RESOLVER_WEIGHTS}
        for block in open_blocks(state, linker, most, is_train=False):
            changes = resolver.changes(block)
            for weight, found in links.items():
                found += linker.close(block, weight * changes)
        for weight, found in links.items():
            scores[weight][name] = conll_with(state, "event", found)
    best = max(scores, key=lambda weight: sum(scores[weight].values()))
    return {"weight": best, "dev": {str(weight): of_sets for weight, of_sets in scores.items()}}
