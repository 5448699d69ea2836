"""Fitting the story linker to documents that the ranker and the names have been over."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from corefweave.components.agglomeration import components
from corefweave.components.state import State
from corefweave.components.story.features import column_names
from corefweave.components.story.items import Item, Story
from corefweave.components.story.lessons import make_lesson, training_blocks
from corefweave.components.story.linker import link_items, merge_chains
from corefweave.components.story.scorer import StoryScorer
from corefweave.components.story.training import Lesson, train_story_scorer
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import ScorerSettings
from corefweave.documents import Kind
from corefweave.nn.training import Run
from corefweave.scoring.metrics import score_chains, without_singletons
from corefweave.storage.progress import progress

THRESHOLDS = [step / 20 for step in range(3, 15)]
SMALLEST_GAIN = (
    0.5  # in CoNLL F1, that is worth a lower threshold: a false link costs a reader more
)


class Fitted(NamedTuple):
    weights: dict[str, np.ndarray]
    thresholds: dict[Kind, float]
    columns: dict[Kind, dict[str, list[str]]]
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

    def lessons(state: State, kind: Kind) -> Iterator[Lesson]:
        story, gold = Story(state), state.collection.gold_chains()
        blocks = training_blocks(story, state.document_attributes["subtopic"], most, run.seed)
        for mentions, fold in (
            progress(list(blocks), f"Describing {kind} mentions") if _teaches(state, kind) else ()
        ):
            lesson = make_lesson(story, gold, mentions, items_of(story, mentions, kind), kind, fold)
            if (lesson.linked >= 0).any():
                yield lesson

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
        taught = [lesson for state in train for lesson in lessons(state, kind)]
        weights = train_story_scorer(taught, settings, run, name=f"story-{kind}")
        scorers[kind] = StoryScorer(weights)
        sample = next(lesson for lesson in taught if len(lesson.items) > 1)
        fitted.columns[kind] = column_names(sample.collection, sample.items, scorers[kind].scales)
        del taught
        fitted.weights.update({f"{kind}.{name}": tensor for name, tensor in weights.items()})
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
