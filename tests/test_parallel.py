import logging
from types import SimpleNamespace

import torch

from corefweave.parallel import in_parallel
from corefweave.progress import progress


def test_workers_keep_the_order_and_report_only_the_whole_job(monkeypatch, caplog):
    monkeypatch.setattr("corefweave.progress.SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(torch, "set_num_threads", lambda count: None)
    with caplog.at_level(logging.INFO, "corefweave"):
        sums = list(in_parallel(lambda size: sum(progress(range(size), "Part")), [4, 2], "Job"))
    assert sums == [6, 1]
    assert [text.split(",")[0] for text in caplog.messages] == ["Job: 1 of 2", "Job: 2 of 2"]


def test_a_slow_first_item_does_not_swell_the_estimate(monkeypatch, caplog):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("corefweave.progress.time", clock)
    with caplog.at_level(logging.INFO, "corefweave"):
        for seconds in progress([600, 10, 10, 10], "Job"):
            clock.now += seconds
    assert caplog.messages == ["Job: 1 of 4", "Job: 3 of 4, about 0:00:10 left"]
