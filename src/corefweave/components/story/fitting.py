"""Fitting the story linker to documents that the ranker and the names have been over."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from corefweave.components.agglomeration import components
from corefweave.components.linking.scorer import under
from corefweave.components.linking.training import Design, TrainingBlock, train_rounds
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.features import (
    WEEKS_APART,
    fit_scales,
    index_features,
    story_features,
)
from corefweave.components.story.index import EventIndex
from corefweave.components.story.items import Item, Story
from corefweave.components.story.linker import link_across_stories, link_items, merge_chains
from corefweave.components.story.scorer import LEAST_LOGIT, Scores, StoryScorer, places_of
from corefweave.components.story.training_blocks import LabelledItems, label_items, training_blocks
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import ScorerSettings
from corefweave.documents import Kind
from corefweave.nn.training import Run
from corefweave.scoring.metrics import score_chains, without_singletons
from corefweave.storage.progress import log, progress

THRESHOLDS = [step / 20 for step in range(3, 15)]
SMALLEST_GAIN = 0.5  # in CoNLL F1, that is worth a lower threshold: false links cost readers more
MOST_TO_ALTER = 300  # items of a block that is also trained on with alterations
DESIGN = Design("relu", LEAST_LOGIT, shared_word="head")  # GELU takes longer than the products


Part = Literal["entity", "event", "index"]  # the last links events across stories


class Fitted(NamedTuple):
    weights: dict[str, np.ndarray]
    thresholds: dict[Part, float]
    columns: dict[Part, dict[str, list[str] | None]]
    report: dict[str, Any]


class _Scored(NamedTuple):
    """A block's items, with what links them at any threshold."""

    story: Story
    items: Sequence[Item]
    scores: Scores


def fit_linker(
    train: Sequence[State], dev: dict[str, State], settings: ScorerSettings, most: int, run: Run
) -> Fitted:
    """Entities come first, since the events' features rest on them. Each part's threshold is tuned
    with the links of those before it. A block holds `most` mentions."""
    fitted, scorers = Fitted({}, {}, {}, {}), dict[Part, StoryScorer]()

    def items_of(story: Story, mentions: Sequence[int], kind: Kind) -> list[Item]:
        entities = story.entities(mentions)
        if kind == "entity":
            return entities
        before = {number: story.chains[number] for number in mentions}
        scores = scorers["entity"](story, entities)
        merge_chains(
            story, mentions, link_items(story, entities, scores, fitted.thresholds["entity"])
        )
        events = story.events(mentions)
        for number, chain in before.items():
            story.chains[number] = chain
        return events

    def in_stories(state: State, kind: Kind) -> Iterator[LabelledItems]:
        story, gold = Story(state), state.collection.gold_chains()
        blocks = training_blocks(story, state.document_attributes["subtopic"], most, run.seed)
        for mentions, fold in progress(list(blocks), f"Describing {kind} mentions"):
            yield label_items(story, gold, mentions, items_of(story, mentions, kind), fold)

    def scored(state: State, kind: Kind) -> Iterator[_Scored]:
        story = Story(state)
        for block in make_blocks(state.collection, state.document_attributes["group"], most):
            items = items_of(story, block.mentions, kind)
            yield _Scored(story, items, scorers[kind](story, items))

    def keep(name: Part, blocks: Iterable[LabelledItems]) -> None:
        weights = _train(blocks, settings, run, name)
        scorers[name] = StoryScorer(weights)
        fitted.columns[name] = scorers[name].rounds.columns()
        fitted.weights.update(under(name, weights))

    def tune(name: Part, curves: dict[str, list[float]]) -> None:
        means = np.mean(list(curves.values()), axis=0)
        threshold = THRESHOLDS[np.flatnonzero(means >= means.max() - SMALLEST_GAIN)[-1]]
        fitted.thresholds[name] = threshold
        fitted.report[name] = {"threshold": threshold, "thresholds": THRESHOLDS, "dev": curves}

    for kind in ("entity", "event"):
        keep(kind, (b for state in train if _teaches(state, kind) for b in in_stories(state, kind)))
        blocks = {name: list(scored(s, kind)) for name, s in dev.items() if gold_of(s, kind)}
        tune(
            kind,
            {
                name: [conll_with(dev[name], kind, _links(of_name, t)) for t in THRESHOLDS]
                for name, of_name in blocks.items()
            },
        )

    indexed = [block for state in train if _teaches(state, "event") for block in _indexed(state)]
    if len({block.fold % settings.folds for block in indexed if block.has_links}) < settings.folds:
        log.warning("The corpora have too few events with names to learn links across stories.")
        return fitted
    keep("index", indexed)
    curves = {}
    for name, of_name in blocks.items():
        state = dev[name].add(reasoned_links(_links(of_name, fitted.thresholds["event"])))
        stories = state.document_attributes["subtopic"]
        curves[name] = [
            conll_with(
                state, "event", link_across_stories(Story(state), stories, scorers["index"], t)
            )
            for t in THRESHOLDS
        ]
    tune("index", curves)
    return fitted


def _links(blocks: Sequence[_Scored], threshold: float) -> list[ReasonedLink]:
    return [link for block in blocks for link in link_items(*block, threshold)]


def _indexed(state: State) -> Iterator[LabelledItems]:
    """Each document counts as a story, since users' stories often part the reports of one event."""
    story, gold = Story(state), state.collection.gold_chains()
    index = EventIndex(story, range(len(state.collection.documents)))
    for by_title in (False, True):
        for fold, block in enumerate(index.blocks(by_title)):
            labelled = label_items(story, gold, block, story.events(block), fold)
            yield labelled._replace(candidates=index.candidates(block))


def _train(
    labelled: Iterable[LabelledItems], settings: ScorerSettings, run: Run, name: Part
) -> dict[str, np.ndarray]:
    labelled = [block for block in labelled if len(block.items) > 1]
    scales = fit_scales([item for block in labelled for item in block.items[::5]])
    blocks, rng = list[TrainingBlock](), np.random.default_rng(run.seed)
    small = [b for b in labelled if b.has_links and len(b.items) <= MOST_TO_ALTER]
    labelled += [block.with_alterations(rng) for block in small]
    for block in progress(labelled, "Pair features"):
        if block.candidates is not None:
            features = index_features(block.items, scales, block.candidates)
        else:
            features = story_features(block.story, block.items, scales)
            features.pairs[WEEKS_APART] *= len(blocks) % 2  # many users' articles have no dates
        if ((labels := block.labels(features)) >= 0).any():
            fold = block.fold % settings.folds
            blocks.append(TrainingBlock(features, places_of(block.items), labels, fold))
    rounds = train_rounds(blocks, DESIGN, settings, run, f"story-{name}")
    return under("scales", scales) | rounds.arrays()


def gold_of(state: State, kind: Kind) -> dict[int, str]:
    chains = enumerate(state.collection.gold_chains())
    return {n: chain for n, chain in chains if chain and state.collection.mentions[n].kind == kind}


def _teaches(state: State, kind: Kind) -> bool:
    """Articles without labels teach only which entities are two."""
    is_labelled = any(state.collection.gold_chains())
    return bool(gold_of(state, kind)) if is_labelled else kind == "entity"


def conll_with(state: State, kind: Kind, links: Sequence[ReasonedLink]) -> float:
    """On the gold mentions. Among detected ones, as from raw text, singletons do not count."""
    ends = [*state.links[["first", "second"]].to_numpy().tolist(), *(link[:2] for link in links)]
    chains, key = components(len(state.collection.mentions), ends), gold_of(state, kind)
    sides = key, {mention: chains[mention] for mention in key}
    is_raw = any(state.document_attributes["raw"])
    return score_chains(*(map(without_singletons, sides) if is_raw else sides))["conll"]
