"""Sharing the cores among many small tasks."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

from corefweave.storage.progress import progress, silence_this_thread

MOST_WORKERS = 4  # beyond, they wait for the interpreter, and each holds a task's memory

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Task], Result], tasks: Sequence[Task], label: str
) -> Iterator[Result]:
    """The results in order. A core per task beats splitting each of its small tensor operations."""
    threads = torch.get_num_threads()
    workers = 1 if torch.cuda.is_available() else min(threads, len(tasks), MOST_WORKERS)
    if workers < 2:
        yield from map(work, progress(tasks, label))
        return
    pool = ThreadPoolExecutor(workers, initializer=_start_worker, initargs=(threads // workers,))
    try:
        with threadpool_limits(threads // workers, user_api="blas"):
            results = pool.map(work, tasks)
            for _ in progress(tasks, label):
                yield next(results)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # the workers' count would reach later threads


def _start_worker(threads: int) -> None:
    torch.set_num_threads(threads)
    silence_this_thread()
