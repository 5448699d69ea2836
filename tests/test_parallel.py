import logging
from types import SimpleNamespace

import torch

from corefweave.nn.parallel import in_parallel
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
