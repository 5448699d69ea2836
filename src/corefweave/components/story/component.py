"""Linking within each block of a story, and across stories."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

import numpy as np

from corefweave.components.base import Component, ModelFiles, Runtime, Unit
from corefweave.components.entities import Traits
from corefweave.components.linking.memo import remembered_links
from corefweave.components.linking.scorer import part
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.items import Story
from corefweave.components.story.linker import (
    link_across_stories,
    link_block,
    load_scorers,
)
from corefweave.components.story.scorer import StoryScorer
from corefweave.components.subtopics.grouping import make_blocks
from corefweave.config import EFFORTS, Effort, SubtopicSettings
from corefweave.documents import KINDS, Kind
from corefweave.nn.processes import in_processes
from corefweave.storage.arrays import read_arrays
from corefweave.text.collection import Block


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
            return remembered_story_links(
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


def remembered_story_links(
    story: Story,
    mentions: Sequence[int],
    runtime: Runtime,
    question: object,
    link: Callable[[], Iterable[ReasonedLink]],
) -> list[ReasonedLink]:
    key = [question, story.content(mentions)]
    return list(map(ReasonedLink._make, remembered_links(runtime.memo, key, mentions, link)))
