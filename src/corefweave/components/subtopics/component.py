"""Sorting documents into stories, and each story into groups that can be linked apart."""

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.state import State
from corefweave.components.subtopics.grouping import cluster_documents, make_groups
from corefweave.config import Effort, SubtopicSettings


class Subtopics(Component):
    """Subtopics or groups that the state has already, such as a benchmark's, are kept."""

    section = "subtopics"
    unit = "collection"
    adds = ("subtopic", "group")

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        self._settings = files.read(f"settings.{self.section}", SubtopicSettings)

    def __call__(self, state: State, runtime: Runtime) -> State:
        collection, given, settings = state.collection, state.document_attributes, self._settings
        subtopics = given.get("subtopic") or cluster_documents(collection, settings)
        groups = given.get("group") or make_groups(collection, subtopics, settings.group_documents)
        return state.add(documents={"subtopic": subtopics, "group": groups})


class Stories(Subtopics):
    """With the settings that suit the story linker."""

    section = "stories"
