"""What a run keeps in memory for each article."""

import gc
import subprocess
import sys
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from corefweave.components.entities import traits_of
from corefweave.components.names.component import read_uses
from corefweave.components.state import gather
from corefweave.components.story.items import Story
from corefweave.components.story.wording import ALONE, Wording
from corefweave.documents import KINDS, BareMentions, Document, as_documents, with_mentions_at
from corefweave.results.correcting import with_mentions
from corefweave.storage.columns import Column, Rows
from corefweave.storage.spill import Spill
from corefweave.text.collection import Collection
from corefweave.workflow.state_files import read_state, write_state

STEPS = ["head_ranker_with_events", "stories", "names"]


@pytest.fixture(autouse=True)
def no_room_in_memory(monkeypatch):
    monkeypatch.setattr("corefweave.storage.spill.MOST_HELD", 0)
    monkeypatch.setattr("corefweave.storage.paging.MOST_HELD", 0)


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
    stored = read_state(tmp_path, state.collection.language, tmp_path)
    assert list(map(bytes, stored.document_attributes["vectors"])) == list(map(bytes, vectors))
    assert not any(isinstance(piece, bytes) for piece in stored.document_attributes["vectors"])


def test_a_shard_is_read_back_whole_though_it_goes_in_pieces(state, tmp_path, monkeypatch):
    monkeypatch.setattr("corefweave.workflow.state_files.DOCUMENTS_AT_ONCE", 1)
    monkeypatch.setattr("corefweave.workflow.state_files.MENTIONS_AT_ONCE", 7)
    last = len(state.collection.mentions) - 1
    state = state.add(mentions={"late": [None] * last + [("a", "b")]})
    write_state(tmp_path, state)
    stored = read_state(tmp_path, state.collection.language, tmp_path)
    assert stored.collection.documents == state.collection.documents
    assert all(isinstance(d.mentions, BareMentions) for d in stored.collection.documents)
    assert stored.mention_attributes == state.mention_attributes
    assert list(stored.chains()) == list(state.chains())
    assert list(stored.links.score) == list(state.links.score)


def test_an_empty_shard_keeps_its_attributes(state, tmp_path):
    write_state(tmp_path, state.with_documents([]))
    stored = read_state(tmp_path, state.collection.language, tmp_path)
    assert stored.mention_attributes == {key: [] for key in state.mention_attributes}
    assert stored.document_attributes == {key: [] for key in state.document_attributes}


def test_the_jobs_of_a_sharded_run_leave_torch_to_the_models_that_need_it():
    code = "import sys, corefweave.workflow.stages.resolving; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_corrected_mention_makes_no_objects_of_the_others(state):
    first = state.collection.documents[0]
    added = first.id, 1, len(first.text), "entity"
    state = state.add(mentions={"chain_type": state.mention_attributes["type"]})
    after = with_mentions(state, {added})
    assert set(after.collection.mention_keys()) == {added, *state.collection.mention_keys()}
    assert None not in after.mention_attributes["chain_type"]
    assert all(isinstance(d.mentions, BareMentions) for d in after.collection.documents)


def test_each_further_use_of_a_name_takes_few_bytes(model, state, monkeypatch):
    monkeypatch.setattr("corefweave.components.names.uses.CONTEXTS_KEPT", 1)
    copies = [state.collection.documents[0].model_copy(update={"id": str(n)}) for n in range(200)]
    one = state.with_documents(state.collection.documents[:1])
    parts = [replace(one, collection=Collection([d], earlier=one.collection)) for d in copies]
    whole = gather(Collection(copies, earlier=one.collection), parts)
    traits, gazetteer = traits_of(whole), model._pipeline.components["names"]._gazetteer
    tracemalloc.start()
    _, uses = read_uses(whole, traits, gazetteer)
    assert all(use.context.words for use in uses)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held / len(uses) < 1000


@pytest.mark.parametrize("length", [65_535, 65_536])
def test_words_keep_their_places_in_a_text_of_any_length(length):
    text = "Ann Lee left.".rjust(length)
    (sentence,) = Collection(as_documents([text])).sentences
    assert (sentence.offsets[0], sentence.ends[-1]) == (length - 13, length)


def test_a_column_keeps_its_values_as_its_codes_widen():
    column, values = Column(), [(n, "a") for n in range(70_000)]
    for some in (values[:200], values[200:300], values[300:]):
        column.extend(some)
    column.put(np.array([5, 0]), [None, values[-1]])
    values[5], values[0] = None, values[-1]
    column[7] = values[7] = "new"
    assert column == values
    rows = Rows(lambda *row: row, column, range(len(values)))
    assert (rows[5], rows[-1], rows[1:2]) == ((None, 5), (values[-1], 69_999), [(values[1], 1)])


def test_a_large_collection_is_held_in_columns_and_gives_the_same(model, stories, monkeypatch):
    texts = [story.text for story in stories[:6]]
    small = model.resolve(texts)
    monkeypatch.setattr("corefweave.storage.columns.MOST_LISTED", 0)
    assert isinstance(Collection(small.documents).mentions, Rows)
    large = model.resolve(texts)
    assert (large.chains, large.resolved_texts) == (small.chains, small.resolved_texts)


def test_each_further_mention_takes_few_bytes(model, stories, tmp_path, monkeypatch):
    monkeypatch.setattr("corefweave.storage.columns.MOST_LISTED", 0)
    state = model._pipeline.resolve(as_documents([stories[0].text]), tmp_path, names=STEPS)
    copies = [state.collection.documents[0].model_copy(update={"id": str(n)}) for n in range(200)]
    parts = [replace(state, collection=Collection([d], earlier=state.collection)) for d in copies]
    tracemalloc.start()
    whole = gather(Collection(copies, earlier=state.collection), parts)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held / len(whole.collection.mentions) < 150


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


def test_found_mentions_are_no_objects_and_are_written_as_any_other():
    places = [(start, start + 1, KINDS[start % 2]) for start in range(5000)]
    document = Document(id="a", text="x" * 5000)
    tracemalloc.start()
    found = with_mentions_at(document, reversed(places))
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 20 * len(places)
    listed = [{"start": start, "end": end, "kind": kind} for start, end, kind in places]
    expected = Document(id="a", text=document.text, mentions=listed)
    assert found.model_dump_json(exclude_unset=True) == expected.model_dump_json(exclude_unset=True)


def test_given_mentions_keep_their_keys_and_come_before_found_ones():
    own = {"start": 4, "end": 7, "kind": "entity", "note": "mine"}
    document = Document(id="a", text="Ann Lee left.", mentions=[own, own | {"start": 0}])
    found = with_mentions_at(document, [(0, 3, "entity"), (4, 7, "entity")])
    written = found.model_dump(mode="json", exclude_unset=True)["mentions"]
    assert written == [own, {"start": 0, "end": 3, "kind": "entity"}]
    assert with_mentions_at(document, []).mentions == ()
