import logging
from types import SimpleNamespace

import torch

from corefweave.nn.parallel import in_parallel
from corefweave.nn.processes import in_processes
from corefweave.storage.progress import progress


def test_workers_keep_the_order_and_report_only_the_whole_job(monkeypatch, caplog):
    monkeypatch.setattr("corefweave.storage.progress.SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(torch, "set_num_threads", lambda count: None)
    with caplog.at_level(logging.INFO, "corefweave"):
        sums = list(
            in_parallel(lambda size: sum(progress(range(size), "Part")), [4, 2], "StageContext")
        )
    assert sums == [6, 1]
    assert [text.split(",")[0] for text in caplog.messages] == [
        "StageContext: 1 of 2",
        "StageContext: 2 of 2",
    ]


def test_a_slow_first_item_does_not_swell_the_estimate(monkeypatch, caplog):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("corefweave.storage.progress.time", clock)
    with caplog.at_level(logging.INFO, "corefweave"):
        for seconds in progress([600, 10, 10, 10], "StageContext"):
            clock.now += seconds
    assert caplog.messages == ["StageContext: 1 of 4", "StageContext: 3 of 4, about 0:00:10 left"]


def test_large_items_that_come_first_do_not_swell_the_estimate(monkeypatch, caplog):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("corefweave.storage.progress.time", clock)

    def link(block):
        clock.now += len(block)

    blocks = [range(mentions) for mentions in [40, 30, 2, 2, 1]]
    with caplog.at_level(logging.INFO, "corefweave"):
        list(in_processes(link, blocks, "Linking", 75, size=len))
    assert caplog.messages == ["Linking: 1 of 5", "Linking: 2 of 5, about 0:00:05 left"]
