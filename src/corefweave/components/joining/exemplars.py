"""Joining a story's blocks with the story linker, which reads one item for each chain."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from corefweave.components.agglomeration import neighbourhoods
from corefweave.components.base import Runtime
from corefweave.components.groups import grouped
from corefweave.components.joining.blocks import Blocks, stories_in_blocks
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.component import StoryComponent, remembered_story_links
from corefweave.components.story.items import Item, Story
from corefweave.components.story.linker import kinds_to_link, link_items, merge_chains
from corefweave.components.story.scorer import Scores, StoryScorer
from corefweave.documents import Kind
from corefweave.nn.processes import in_processes

NEIGHBOURHOOD = 800  # chains of different blocks that are compared with each other at once
ROUNDS = 3


class StoryJoiner(StoryComponent):
    unit = "collection"
    needs = (*StoryComponent.needs, "subtopic", "block")
    adds = ("links",)

    def __call__(self, state: State, runtime: Runtime) -> State:
        if not (large := stories_in_blocks(state)):
            return state
        story, thresholds = Story(state), self._chosen(runtime)
        ends = state.links[["first", "second"]].to_numpy().ravel()
        degrees = np.bincount(ends, minlength=len(story.traits)).data

        def join(blocks: Blocks) -> list[ReasonedLink]:
            mentions = [mention for block in blocks for mention in block]
            links = (
                link
                for kind in kinds_to_link(story, mentions)
                for link in _join(
                    story, blocks, kind, degrees, self._scorers[kind], thresholds[kind]
                )
            )
            question = [*map(len, blocks)], [degrees[mention] for mention in mentions]
            return remembered_story_links(story, mentions, runtime, question, lambda: links)

        joined = in_processes(join, large, "Joining blocks", len(story.traits))
        return state.add(reasoned_links(link for of_story in joined for link in of_story))


def _join(
    story: Story,
    blocks: Blocks,
    kind: Kind,
    degrees: Sequence[int],
    scorer: StoryScorer,
    threshold: float,
) -> list[ReasonedLink]:
    """In rounds, since chains that are too many for one neighbourhood meet only some others."""
    block_of = {mention: number for number, block in enumerate(blocks) for mention in block}
    waiting, links = _exemplars(story, blocks, kind, degrees), []
    for seed in range(ROUNDS if waiting else 0):
        rows = np.array([item.vectors["word"] for item in waiting])
        groups, found = neighbourhoods(rows - rows.mean(0), NEIGHBOURHOOD, seed), []
        for near in ([waiting[row] for row in group] for group in groups):
            ends, scores = scorer.first_round(story, near).scores
            # Two chains of one block were kept apart there, by a scorer that saw more.
            apart = np.not_equal(*np.array([block_of[item.mention] for item in near])[ends.T])
            found += link_items(story, near, Scores(ends[apart], scores[apart]), threshold)
        merge_chains(story, list(block_of), found)
        waiting = _one_for_each_chain(story, waiting)
        links += found
        if len(groups) == 1:
            break
    return links


def _exemplars(story: Story, blocks: Blocks, kind: Kind, degrees: Sequence[int]) -> list[Item]:
    """The most linked item of each block's chains that recur, and of its other events whose word
    such a chain has."""
    recurring = {number for block in blocks for number in _recurring(story, block)}
    words = {
        number: story.lemma(number)
        for block in blocks
        for number in block
        if kind == "event" and story.traits[number].type == "occurrence"
    }
    known = {word for number, word in words.items() if number in recurring}
    chosen = ([n for n in block if n in recurring or words.get(n) in known] for block in blocks)
    ranked = (sorted(story.items(some, kind), key=lambda i: -degrees[i.mention]) for some in chosen)
    return [item for items in ranked for item in _one_for_each_chain(story, items)]


def _recurring(story: Story, block: Sequence[int]) -> list[int]:
    documents = defaultdict(set)
    for number in block:
        documents[story.chains[number]].add(story.collection.mentions[number].document)
    if len(set().union(*documents.values())) == 1:  # a part of a book: what it returns to
        counts = Counter(story.chains[number] for number in block)
        return [number for number in block if counts[story.chains[number]] > 1]
    return [number for number in block if len(documents[story.chains[number]]) > 1]


def _one_for_each_chain(story: Story, items: list[Item]) -> list[Item]:
    """The first of each, with the facts of all."""
    members = grouped(items, lambda item: story.chains[item.mention])
    kept = [of_chain[0].standing_for(of_chain) for of_chain in members.values()]
    return sorted(kept, key=lambda item: item.mention)
