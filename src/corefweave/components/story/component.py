"""Linking within each block of a story, and then across the blocks of a large one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import ClassVar

import numpy as np

from corefweave.components.agglomeration import neighbourhoods
from corefweave.components.base import Component, ModelFiles, Runtime, Unit
from corefweave.components.entities import Traits
from corefweave.components.linking.memo import remembered_links
from corefweave.components.linking.scorer import part
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.facts import united
from corefweave.components.story.items import Item, Story
from corefweave.components.story.linker import (
    kinds_to_link,
    link_across_stories,
    link_block,
    link_items,
    load_scorers,
    merge_chains,
)
from corefweave.components.story.scorer import Scores, StoryScorer
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import EFFORTS, Effort, SubtopicSettings
from corefweave.documents import KINDS, Kind
from corefweave.nn.processes import in_processes
from corefweave.storage.arrays import read_arrays
from corefweave.text.collection import Block

NEIGHBOURHOOD = 800  # chains of different blocks that are compared with each other at once
ROUNDS = 3


class StoryLinker(Component):
    unit: ClassVar[Unit] = "group"
    needs: ClassVar[tuple[str, ...]] = (
        "mentions",
        "links",
        "group",
        "named",
        "reading",
        "vectors",
        "sentence_vectors",
        *Traits._fields,
    )
    adds: ClassVar[tuple[str, ...]] = ("links", "block")
    efforts = EFFORTS

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self._settings = files.read("settings.stories", SubtopicSettings)
        self._thresholds = {k: files.read(f"story_thresholds.{effort}.{k}", float) for k in KINDS}
        self._scorers = load_scorers(files.folder / f"story-{effort}.safetensors")

    def __call__(self, state: State, runtime: Runtime) -> State:
        story, thresholds = Story(state), self._chosen(runtime)
        groups = state.document_attributes["group"]
        blocks = make_blocks(state.collection, groups, self._settings.block_mentions)
        block_of = np.zeros(len(story.traits), int)
        for block in blocks:
            block_of[block.mentions] = block.number

        def link(block: Block) -> list:
            return _remembered_links(
                story,
                block.mentions,
                runtime,
                "block",
                lambda: link_block(story, block.mentions, self._scorers, thresholds),
            )

        largest_first = sorted(blocks, key=lambda block: -len(block.mentions))
        linked = in_processes(link, largest_first, "Linking stories", len(block_of))
        links = reasoned_links(link for of_block in linked for link in of_block)
        return state.add(links, mentions={"block": block_of.tolist()})

    def _chosen(self, runtime: Runtime) -> dict[Kind, float]:
        return {kind: runtime.threshold or default for kind, default in self._thresholds.items()}


class StoryJoiner(StoryLinker):
    """Links the chains of a story's blocks, each of which its most central item stands for."""

    unit = "collection"
    needs = (*StoryLinker.needs, "subtopic", "block")
    adds = ("links",)

    def __call__(self, state: State, runtime: Runtime) -> State:
        subtopics, groups = (state.document_attributes[key] for key in ("subtopic", "group"))
        # Shards number their blocks apart, but share no group.
        stories: dict[int, dict[tuple[int, int], list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for number, (mention, block) in enumerate(
            zip(state.collection.mentions, state.mention_attributes["block"], strict=True)
        ):
            stories[subtopics[mention.document]][groups[mention.document], block].append(number)
        large = [list(blocks.values()) for blocks in stories.values() if len(blocks) > 1]
        if not large:
            return state
        story, thresholds = Story(state), self._chosen(runtime)
        degrees = Counter([*state.links["first"], *state.links["second"]])

        def join(blocks: list[list[int]]) -> list[ReasonedLink]:
            links, everyone = (
                list[ReasonedLink](),
                [mention for block in blocks for mention in block],
            )
            for kind in kinds_to_link(story, everyone):
                items = _exemplars(story, blocks, kind, degrees)
                block_of = {
                    item.mention: n for n, of_block in enumerate(items) for item in of_block
                }
                waiting = [item for of_block in items for item in of_block]
                for seed in range(ROUNDS if waiting else 0):
                    found, count = self._meet(
                        story, waiting, block_of, kind, thresholds[kind], seed
                    )
                    merge_chains(story, everyone, found)
                    links, waiting = links + found, _one_for_each_chain(story, waiting)
                    if count == 1:
                        break
            return links

        def join_once(blocks: list[list[int]]) -> list:
            mentions = [mention for block in blocks for mention in block]
            question = [*map(len, blocks)], [degrees[mention] for mention in mentions]
            return _remembered_links(story, mentions, runtime, question, lambda: join(blocks))

        joined = in_processes(join_once, large, "Joining blocks", len(story.traits))
        return state.add(reasoned_links(link for of_story in joined for link in of_story))

    def _meet(
        self,
        story: Story,
        items: list[Item],
        block_of: dict[int, int],
        kind: Kind,
        threshold: float,
        seed: int,
    ) -> tuple[list[ReasonedLink], int]:
        """The links, and the number of neighbourhoods that were needed."""
        rows = np.array([item.vectors["word"] for item in items])
        groups, links = neighbourhoods(rows - rows.mean(0), NEIGHBOURHOOD, seed), []
        for group in groups:
            near = [items[row] for row in group]
            ends, scores = self._scorers[kind](story, near, rounds=1)
            # Two chains of one block were kept apart there, by a scorer that saw more.
            blocks = np.array([block_of[item.mention] for item in near])[ends]
            apart = blocks[:, 0] != blocks[:, 1]
            links += link_items(story, near, Scores(ends[apart], scores[apart]), threshold)
        return links, len(groups)


class IndexLinker(Component):
    """Links the events that have a name, a place or a year, whatever their stories."""

    unit = "collection"
    needs = (*StoryLinker.needs, "subtopic")
    adds = ("links",)
    efforts = EFFORTS

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self._threshold = files.read(f"story_thresholds.{effort}.index", float)
        weights = read_arrays(files.folder / f"story-{effort}.safetensors")
        self._scorer = StoryScorer(part(weights, "index"))

    def __call__(self, state: State, runtime: Runtime) -> State:
        stories, threshold = (
            state.document_attributes["subtopic"],
            runtime.threshold or self._threshold,
        )
        if len(set(stories)) < 2:
            return state
        links = link_across_stories(Story(state), stories, self._scorer, threshold)
        return state.add(reasoned_links(links))


def _remembered_links(
    story: Story,
    mentions: Sequence[int],
    runtime: Runtime,
    question: object,
    link: Callable[[], list[ReasonedLink]],
) -> list[ReasonedLink]:
    key = [question, story.content(mentions)]
    return list(map(ReasonedLink._make, remembered_links(runtime.memo, key, mentions, link)))


def _exemplars(
    story: Story, blocks: Sequence[list[int]], kind: Kind, degrees: Counter[int]
) -> list[list[Item]]:
    """For each block: its chains that recur, and its other events whose word such a chain has."""
    recurring = {number for block in blocks for number in _recurring(story, block)}
    words = {
        number: story.lemma(number)
        for block in blocks
        for number in block
        if kind == "event" and story.traits[number].type == "occurrence"
    }
    known = {word for number, word in words.items() if number in recurring}
    chosen = ([n for n in block if n in recurring or words.get(n) in known] for block in blocks)
    return [
        _one_for_each_chain(
            story, sorted(story.items(some, kind), key=lambda i: -degrees[i.mention])
        )
        for some in chosen
    ]


def _recurring(story: Story, block: list[int]) -> list[int]:
    documents = defaultdict(set)
    for number in block:
        documents[story.chains[number]].add(story.collection.mentions[number].document)
    if len(set().union(*documents.values())) == 1:  # a part of a book: what it returns to
        counts = Counter(story.chains[number] for number in block)
        return [number for number in block if counts[story.chains[number]] > 1]
    return [number for number in block if len(documents[story.chains[number]]) > 1]


def _one_for_each_chain(story: Story, items: list[Item]) -> list[Item]:
    """The first of each, with the facts of all."""
    members = defaultdict(list)
    for item in items:
        members[story.chains[item.mention]].append(item)
    kept = [
        of_chain[0]._replace(
            named=reduce(or_, (item.named for item in of_chain)),
            facts=reduce(united, (item.facts for item in of_chain)),
        )
        for of_chain in members.values()
    ]
    return sorted(kept, key=lambda item: item.mention)
