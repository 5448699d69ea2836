"""Sharing torch's threads among many small tasks."""

from collections.abc import Callable, Iterator, Sequence

import torch
from threadpoolctl import threadpool_limits

from corefweave.nn.devices import device
from corefweave.nn.threads import Result, Task, in_threads

MOST_WORKERS = 4  # beyond, they wait for the interpreter, and each holds a task's memory


def in_parallel(
    work: Callable[[Task], Result], tasks: Sequence[Task], label: str
) -> Iterator[Result]:
    """The results in order. A core per task beats splitting each of its small tensor operations."""
    threads = torch.get_num_threads()
    workers = 1 if device().type == "cuda" else max(min(threads, len(tasks), MOST_WORKERS), 1)
    share = threads // workers
    try:
        with threadpool_limits(share if workers > 1 else None, user_api="blas"):
            yield from in_threads(work, tasks, label, workers, lambda: torch.set_num_threads(share))
    finally:
        torch.set_num_threads(threads)  # the workers' count would reach later threads
