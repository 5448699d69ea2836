"""Joining whole chains of events, in whichever stories: news returns to one event for weeks."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from corefweave.components.agglomeration import neighbourhoods
from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.groups import grouped_numbers
from corefweave.components.joining.chain_features import Chain, chain_features
from corefweave.components.linking.scorer import Round, Weights, part, under
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.component import StoryComponent
from corefweave.components.story.features import Scales, unit_rows
from corefweave.components.story.items import Story
from corefweave.components.story.linker import link_items
from corefweave.components.story.scorer import Scores
from corefweave.config import EFFORTS, Effort
from corefweave.nn.processes import in_processes
from corefweave.storage.arrays import read_arrays

NEIGHBOURHOOD = 500  # chains that are compared with each other at once
LEAST_MENTIONS = 3  # a shorter chain says little more than the story linker has seen
THRESHOLD = 0.5


class ChainScorer(NamedTuple):
    """It has no second round, which would have to learn from events that are in many pieces."""

    scales: Scales
    network: Round

    @classmethod
    def of(cls, arrays: Weights) -> Self:
        return cls(part(arrays, "scales"), Round.of(part(arrays, "network")))

    def arrays(self) -> Weights:
        return under("scales", self.scales) | under("network", self.network.arrays())


class ChainJoiner(Component):
    unit = "collection"
    needs = StoryComponent.needs
    adds = ("links",)
    efforts = EFFORTS
    least_mentions = LEAST_MENTIONS

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self._scorer = ChainScorer.of(read_arrays(files.folder / f"chains-{effort}.safetensors"))

    def __call__(self, state: State, runtime: Runtime) -> State:
        threshold = runtime.threshold or THRESHOLD
        links = join_chains(Story(state), self._scorer, threshold, self.least_mentions)
        return state.add(reasoned_links(links))


class LongChainJoiner(ChainJoiner):
    """The last step. Long chains are few, so those of unlike words share a neighbourhood too."""

    least_mentions = 2 * LEAST_MENTIONS


def join_chains(
    story: Story, scorer: ChainScorer, threshold: float, least: int = LEAST_MENTIONS
) -> list[ReasonedLink]:
    def join(chains: Sequence[Chain]) -> list[ReasonedLink]:
        items, features = chain_features(story, chains, scorer.scales)
        scores = Scores(features.ends, expit(scorer.network.logits(features)))
        return link_items(story, items, scores, threshold)

    chains = event_chains(story, least)
    groups = near_chains(story, chains, scorer.scales)
    joined = in_processes(join, groups, "Joining events", sum(map(len, chains)))
    return [link for links in joined for link in links]


def event_chains(story: Story, least: int = LEAST_MENTIONS) -> list[Chain]:
    """Without reporting verbs, which are many, and whose remarks are not quoted for weeks."""
    events = (
        number
        for number, mention in enumerate(story.collection.mentions)
        if mention.kind == "event"
        and ((trigger := story.traits[number]).type, trigger.form) != ("reporting", "verb")
    )
    numbers = np.fromiter(events, int)
    chains = grouped_numbers(numbers, np.asarray(story.chains)[numbers])
    return [chain for chain in chains if len(chain) >= least]


def near_chains(story: Story, chains: Sequence[Chain], scales: Scales) -> list[Sequence[Chain]]:
    """Groups of bounded size, by the word of each chain's first mention."""
    if len(chains) <= NEIGHBOURHOOD:
        return [chains] * (len(chains) > 1)
    rows = unit_rows([story.word_vector(chain[0]) for chain in chains], scales["word"])
    return [[chains[row] for row in group] for group in neighbourhoods(rows, NEIGHBOURHOOD)]
