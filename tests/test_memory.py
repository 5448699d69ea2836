"""What a run keeps in memory for each article."""

import gc
import tracemalloc
import weakref

import pytest

from corefweave.components.story.items import Story
from corefweave.components.story.wording import ALONE, Wording
from corefweave.documents import as_documents
from corefweave.storage.spill import Spill
from corefweave.workflow.tables import read_state, write_state

STEPS = ["head_ranker_with_events", "stories", "names"]


@pytest.fixture(autouse=True)
def no_room_in_memory(monkeypatch):
    monkeypatch.setattr("corefweave.storage.spill.MOST_HELD", 0)


@pytest.fixture
def state(model, stories, tmp_path):
    documents = as_documents([story.text for story in stories[:4]])
    return model._pipeline.resolve(documents, tmp_path, names=STEPS)


def test_spilt_bytes_take_no_memory_and_leave_no_file(tmp_path):
    spill = Spill(tmp_path / "new")
    tracemalloc.start()
    kept = [spill.keep(bytes([number]) * 100_000) for number in range(50)]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 500_000
    assert [bytes(piece) for piece in kept] == [bytes([n]) * 100_000 for n in range(50)]
    assert not list((tmp_path / "new").iterdir())


def test_without_room_on_disk_nothing_is_lost(tmp_path):
    (tmp_path / "file").touch()
    for folder in (None, tmp_path / "file" / "folder"):
        assert bytes(Spill(folder).keep(b"vectors")) == b"vectors"


def test_a_shard_holds_the_vectors_that_were_spilt(state, tmp_path):
    vectors = state.document_attributes["vectors"]
    assert not any(isinstance(piece, bytes) for piece in vectors)
    write_state(tmp_path, state)
    stored = read_state(tmp_path, state.collection.language)
    assert stored.document_attributes["vectors"] == list(map(bytes, vectors))


def test_a_step_keeps_nothing_until_the_next_sweep(state):
    gc.disable()
    try:
        story = Story(state)
        assert story.events(range(len(story.traits)))
        assert Wording(state, story.traits).mean(0, [0], ALONE).base is None
        alive = weakref.ref(story), weakref.ref(story._wording)
        del story
        assert [reference() for reference in alive] == [None, None]
    finally:
        gc.enable()
