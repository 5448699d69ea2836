"""Arrays and tables in mapped files, and how a job's memory is counted."""

import gc
import sys
import time
from array import array

import numpy as np
import psutil
import pyarrow as pa
import pytest

from corefweave.nn.processes import release_freed_memory
from corefweave.storage.paging import paged, paged_array, paged_pieces, paging_to
from corefweave.workflow.costs import measured

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells mapped pages apart")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("corefweave.storage.paging.MOST_HELD", 0)
    with paging_to(tmp_path / "pages"):
        yield tmp_path / "pages"


def test_buffers_keep_their_items_and_leave_no_file(folder):
    buffers = [array("B", [7]), array("i"), array("q", [-1, 1 << 40]), array("d", [0.5])]
    views = paged(buffers)
    assert [view.tolist() for view in views] == [buffer.tolist() for buffer in buffers]
    assert all(view.readonly for view in views)
    assert not list(folder.iterdir())


def test_a_table_keeps_its_rows_in_one_chunk_outside_arrows_memory():
    rows = [{"id": f"é{n}" * 50, "parts": [n] if n % 2 else None} for n in range(9000)]
    schema = pa.schema({"id": pa.large_string(), "parts": pa.list_(pa.int32())})
    before = pa.total_allocated_bytes()
    pieces = (pa.Table.from_pylist(rows[n : n + 4000], schema) for n in (0, 4000, 8000))
    table = paged_pieces(pieces, schema)
    assert pa.total_allocated_bytes() - before < table.nbytes / 100
    assert table.to_pylist() == rows
    assert [column.num_chunks for column in table.columns] == [1, 1]
    assert paged_pieces([], schema).equals(schema.empty_table())


@on_linux
def test_many_buffers_share_a_file_which_closes_with_the_last():
    gc.collect()
    before = psutil.Process().num_fds()
    last = paged(array("i", [n]) for n in range(500))[-1]
    assert (psutil.Process().num_fds() - before, last[0]) == (1, 499)
    del last
    assert psutil.Process().num_fds() == before


@on_linux
def test_a_jobs_held_memory_counts_an_array_but_not_a_paged_one():
    mapped = paged_array(np.ones(100 << 20, np.uint8))

    def held(work):
        gc.collect()
        release_freed_memory()
        with measured() as cost:
            values = work()
            assert values.all()
            time.sleep(0.5)  # for the sampler
        assert cost["peak_mb"] >= cost["held_mb"]
        return cost["held_mb"]

    idle = held(lambda: mapped[:1])
    assert held(lambda: mapped) < idle + 20
    assert held(mapped.copy) > idle + 80
