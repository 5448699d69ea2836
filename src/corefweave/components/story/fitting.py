"""Fitting the story linker to documents that the ranker and the names have been over."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from corefweave.components.agglomeration import components
from corefweave.components.linking.scorer import under
from corefweave.components.linking.training import Design, TrainingBlock, train_rounds
from corefweave.components.state import State
from corefweave.components.story.features import first_features, fit_scales
from corefweave.components.story.items import Item, Story
from corefweave.components.story.linker import link_items, merge_chains
from corefweave.components.story.scorer import LEAST_LOGIT, StoryScorer, places_of
from corefweave.components.story.training_blocks import LabelledItems, label_items, training_blocks
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import ScorerSettings
from corefweave.documents import Kind
from corefweave.nn.training import Run
from corefweave.scoring.metrics import score_chains, without_singletons
from corefweave.storage.progress import progress

THRESHOLDS = [step / 20 for step in range(3, 15)]
SMALLEST_GAIN = 0.5  # in CoNLL F1, that is worth a lower threshold: false links cost readers more
DESIGN = Design("relu", LEAST_LOGIT, shared_word="head")  # GELU takes longer than the products


class Fitted(NamedTuple):
    weights: dict[str, np.ndarray]
    thresholds: dict[Kind, float]
    columns: dict[Kind, dict[str, list[str] | None]]
    report: dict[str, Any]


def fit_linker(
    train: Sequence[State], dev: dict[str, State], settings: ScorerSettings, most: int, run: Run
) -> Fitted:
    """Entities first, since the events' features rest on them. A block holds `most` mentions."""
    fitted, scorers = Fitted({}, {}, {}, {}), dict[Kind, StoryScorer]()

    def items_of(story: Story, mentions: Sequence[int], kind: Kind) -> list[Item]:
        entities = story.entities(mentions)
        if kind == "entity":
            return entities
        before = {number: story.chains[number] for number in mentions}
        scores = scorers["entity"](story.collection, entities)
        merge_chains(
            story, mentions, link_items(story, entities, scores, fitted.thresholds["entity"])
        )
        events = story.events(mentions)
        for number, chain in before.items():
            story.chains[number] = chain
        return events

    def labelled(state: State, kind: Kind) -> Iterator[LabelledItems]:
        story, gold = Story(state), state.collection.gold_chains()
        blocks = training_blocks(story, state.document_attributes["subtopic"], most, run.seed)
        for mentions, fold in (
            progress(list(blocks), f"Describing {kind} mentions") if _teaches(state, kind) else ()
        ):
            block = label_items(story, gold, mentions, items_of(story, mentions, kind), kind, fold)
            if len(block.items) > 1 and (block.linked >= 0).any():
                yield block

    def curve(state: State, kind: Kind) -> list[float]:
        story = Story(state)
        blocks = make_blocks(state.collection, state.document_attributes["group"], most)
        items = [items_of(story, block.mentions, kind) for block in blocks]
        scored = [(of_block, scorers[kind](story.collection, of_block)) for of_block in items]
        return [
            _conll(
                state,
                kind,
                [link[:2] for block in scored for link in link_items(story, *block, threshold)],
            )
            for threshold in THRESHOLDS
        ]

    for kind in ("entity", "event"):
        weights = _train([b for s in train for b in labelled(s, kind)], settings, run, kind)
        scorers[kind] = StoryScorer(weights)
        fitted.columns[kind] = scorers[kind].rounds.columns()
        fitted.weights.update(under(kind, weights))
        curves = {name: curve(state, kind) for name, state in dev.items() if _gold(state, kind)}
        means = np.mean(list(curves.values()), axis=0)
        best = np.flatnonzero(means >= means.max() - SMALLEST_GAIN)[-1]
        fitted.thresholds[kind] = THRESHOLDS[best]
        fitted.report[kind] = {
            "threshold": THRESHOLDS[best],
            "thresholds": THRESHOLDS,
            "dev": curves,
        }
    return fitted


def _train(
    labelled: Sequence[LabelledItems], settings: ScorerSettings, run: Run, kind: Kind
) -> dict[str, np.ndarray]:
    scales, blocks = fit_scales([item for block in labelled for item in block.items[::5]]), []
    for collection, items, linked, fold in progress(labelled, "Pair features"):
        features = first_features(collection, items, scales)
        labels = linked[tuple(features.ends.T)]
        blocks.append(TrainingBlock(features, places_of(items), labels, fold % settings.folds))
    rounds = train_rounds(blocks, DESIGN, settings, run, f"story-{kind}")
    return under("scales", scales) | rounds.arrays()


def _gold(state: State, kind: Kind) -> dict[int, str]:
    chains = enumerate(state.collection.gold_chains())
    return {n: chain for n, chain in chains if chain and state.collection.mentions[n].kind == kind}


def _teaches(state: State, kind: Kind) -> bool:
    """Entities are found in any document, so a raw copy of a labelled one adds nothing to them."""
    if not any(state.collection.gold_chains()):
        return True
    return bool(_gold(state, kind)) and not (
        kind == "entity" and any(state.document_attributes["raw"])
    )


def _conll(state: State, kind: Kind, links: Sequence[Sequence[int]]) -> float:
    """On the gold mentions. Among detected ones, as from raw text, singletons do not count."""
    ends = [*state.links[["first", "second"]].to_numpy().tolist(), *links]
    chains, key = components(len(state.collection.mentions), ends), _gold(state, kind)
    sides = key, {mention: chains[mention] for mention in key}
    is_raw = any(state.document_attributes["raw"])
    return score_chains(*(map(without_singletons, sides) if is_raw else sides))["conll"]
