"""Sharing the cores among many small tasks, whose work is mostly outside the interpreter."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from corefweave.storage.progress import progress, silence_this_thread

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    label: str,
    workers: int,
    prepare: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """The results in order. Each worker calls `prepare` first."""
    if min(workers, len(tasks)) < 2:
        yield from map(work, progress(tasks, label))
        return

    def start() -> None:
        silence_this_thread()
        prepare()

    pool, context = ThreadPoolExecutor(workers, initializer=start), copy_context()
    try:
        results = pool.map(lambda task: context.copy().run(work, task), tasks)
        for _ in progress(tasks, label):
            yield next(results)
    finally:
        pool.shutdown(cancel_futures=True)
