"""Training the scorer of whole chains, on the story linker's own chains, torn into pieces."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from corefweave.components.groups import commonest, grouped
from corefweave.components.joining.chain_features import Chain, chain_features
from corefweave.components.joining.chains import (
    THRESHOLD,
    ChainScorer,
    event_chains,
    join_chains,
    near_chains,
)
from corefweave.components.linking.training import TrainingBlock, train_round
from corefweave.components.links import reasoned_links
from corefweave.components.state import State
from corefweave.components.story.features import Scales
from corefweave.components.story.fitting import DESIGN, conll_with, gold_of
from corefweave.components.story.items import Story
from corefweave.components.story.linker import BlockLinker
from corefweave.components.story.scorer import places_of
from corefweave.components.story.training_blocks import open_blocks, topics_of
from corefweave.components.subtopics.grouping import number_in_order
from corefweave.config import ScorerSettings
from corefweave.nn.training import Run

PIECES = 1, 2, 2, 2, 3, 4  # each chain is dealt into at most so many, in turn


def train_chain_scorer(
    train: Iterable[State], linker: BlockLinker, settings: ScorerSettings, most: int, run: Run
) -> ChainScorer | None:
    """None if some fold has no two pieces of one event."""
    scales, rng = linker.scorers["event"].scales, np.random.default_rng(run.seed)
    states = (_linked(state, linker, most, is_train=True) for state in train)
    blocks = [b for state in states for b in _torn_blocks(state, scales, settings.folds, rng)]
    if len({block.fold for block in blocks if (block.linked == 1).any()}) < settings.folds:
        return None
    weights = [(block.linked >= 0).astype(np.float32) for block in blocks]
    network = train_round(blocks, weights, DESIGN.activation, settings, run, "chain-joiner")
    return ChainScorer(scales, network)


def score_on_dev(
    dev: Iterable[tuple[str, State]], linker: BlockLinker, scorer: ChainScorer, most: int
) -> dict[str, Any]:
    """CoNLL F1 before and after joining. Stories are also cut in two, as running ones are."""
    scores = {}
    for name, whole in ((name, state) for name, state in dev if gold_of(state, "event")):
        groups = pd.Series([*whole.document_attributes["group"]])
        halves = [*zip(groups, groups.groupby(groups).cumcount() % 2, strict=True)]
        cut = whole.add(documents={"group": number_in_order(halves)})
        for label, state in ((name, whole), (f"{name}, stories cut in two", cut)):
            state = _linked(state, linker, most, is_train=False)
            joins = {"before": [], "after": join_chains(Story(state), scorer, THRESHOLD)}
            scores[label] = {key: conll_with(state, "event", links) for key, links in joins.items()}
    return scores


def _linked(state: State, linker: BlockLinker, most: int, is_train: bool) -> State:
    blocks = open_blocks(state, linker, most, is_train)
    return state.add(reasoned_links(link for block in blocks for link in linker.close(block)))


def _torn_blocks(
    state: State, scales: Scales, folds: int, rng: np.random.Generator
) -> Iterator[TrainingBlock]:
    """A piece has the gold chain of most of its mentions."""
    story, gold = Story(state), state.collection.gold_chains()
    topics = topics_of(state.collection.documents, state.document_attributes["subtopic"])
    mentions = state.collection.mentions
    by_fold = grouped(event_chains(story), lambda c: topics[mentions[c[0]].document] % folds)
    for fold, chains, count in ((*entry, count) for entry in by_fold.items() for count in PIECES):
        pieces = [piece for chain in chains for piece in _torn(story, chain, count, rng)]
        for near in near_chains(story, pieces, scales):
            items, features = chain_features(story, near, scales)
            labels = np.array([commonest(gold[n] for n in piece) or "" for piece in near])
            one, other = labels[features.ends.T]
            linked = np.where((one != "") & (other != ""), one == other, -1).astype(np.int8)
            yield TrainingBlock(features, places_of(items), linked, fold)


def _torn(story: Story, chain: Chain, count: int, rng: np.random.Generator) -> Sequence[Chain]:
    """Each of its documents goes whole to one piece. A lone mention is no chain."""
    document_of = {number: story.collection.mentions[number].document for number in chain}
    piece_of = {document: rng.integers(count) for document in sorted({*document_of.values()})}
    pieces = grouped(chain, lambda number: piece_of[document_of[number]]).values()
    return [piece for piece in pieces if len(piece) > 1]
