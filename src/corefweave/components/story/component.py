"""Linking within each block of a story, and across stories."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import compress
from typing import ClassVar

import numpy as np

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits
from corefweave.components.linking.memo import remembered_links
from corefweave.components.linking.scorer import part
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.items import Story
from corefweave.components.story.linker import BlockLinker, link_across_stories, load_scorers
from corefweave.components.story.scorer import StoryScorer
from corefweave.components.subtopics.grouping import each_block
from corefweave.config import EFFORTS, Effort, SubtopicSettings
from corefweave.documents import KINDS, Kind
from corefweave.nn.processes import in_processes
from corefweave.storage.arrays import read_arrays
from corefweave.storage.progress import progress

WORDS_PER_SECOND = 200  # with the resolver


class StoryComponent(Component):
    """What the steps that use the story linker's scorers share."""

    needs: ClassVar[tuple[str, ...]] = (
        "mentions",
        "links",
        "group",
        "named",
        "is_person",
        "date",
        "reading",
        "vectors",
        "sentence_vectors",
        *Traits._fields,
    )
    efforts = EFFORTS

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self._settings = files.read("settings.stories", SubtopicSettings)
        self._thresholds = {k: files.read(f"story_thresholds.{effort}.{k}", float) for k in KINDS}
        self._scorers = load_scorers(files.folder / f"story-{effort}.safetensors")

    def _chosen(self, runtime: Runtime) -> dict[Kind, float]:
        return {kind: runtime.threshold or default for kind, default in self._thresholds.items()}


class StoryLinker(StoryComponent):
    unit = "group"
    adds = ("links", "block")

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        super().__init__(files, effort)
        self._resolver = None
        if effort == "accurate" and files.description.get("resolver_weight"):
            from corefweave.components.story.resolver import StoryResolver  # which needs torch

            self._resolver = StoryResolver(files.folder, files)
            self._weight = files.read("resolver_weight", float)
            self.fine_tuned, self.words_per_second = [self._resolver.encoder], WORDS_PER_SECOND

    def __call__(self, state: State, runtime: Runtime) -> State:
        story, linker = Story(state), BlockLinker(self._scorers, self._chosen(runtime))
        groups = state.document_attributes["group"]
        wanted, blocks = set(compress(groups, state.is_new())), list[np.ndarray]()
        block_of = np.zeros(len(story.traits), int)
        for block in each_block(state.collection, groups, self._settings.block_mentions):
            block_of[block.mentions] = block.number
            if block.subtopic in wanted:
                blocks.append(np.array(block.mentions))

        def link_anew(mentions: list[int]) -> list[ReasonedLink]:
            opened = linker.open(story, mentions)
            if not self._resolver:
                return linker.close(opened)
            return linker.close(opened, self._weight * self._resolver.changes(opened))

        def link(block: np.ndarray) -> list[ReasonedLink]:
            mentions = block.tolist()
            anew = partial(link_anew, mentions)
            return remembered_story_links(story, mentions, runtime, "block", anew)

        largest_first = sorted(blocks, key=len, reverse=True)
        linked: Iterable[list]
        if self._resolver:  # it has threads of its own, and a fork would break them
            linked = map(link, progress(largest_first, "Linking stories", size=len))
        else:
            linked = in_processes(link, largest_first, "Linking stories", len(block_of), size=len)
        links = reasoned_links(link for of_block in linked for link in of_block)
        return state.add(links, mentions={"block": block_of.data})


class IndexLinker(Component):
    """Links the events that have a name, a place or a year, whatever their stories."""

    unit = "collection"
    needs = (*StoryComponent.needs, "subtopic")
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
        links = link_across_stories(Story(state), stories, self._scorer, threshold, state.is_new())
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
