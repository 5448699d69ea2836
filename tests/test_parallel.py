import logging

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
