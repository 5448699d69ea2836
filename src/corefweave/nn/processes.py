"""Sharing the cores among tasks that run in the interpreter, where threads would take turns."""

import ctypes
import gc
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from threading import Thread
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from corefweave.errors import CorefweaveError
from corefweave.nn.hardware import core_count
from corefweave.nn.threads import Result, Task
from corefweave.storage.progress import progress, silence_this_thread

MENTIONS_PER_WORKER = 4000  # with less to do, starting one costs more than it saves
SECONDS_BETWEEN_RELEASES = 2

_inherited: list[Any] = []  # in a worker: its work and the tasks


def in_processes(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    label: str,
    mentions: int,
    size: Callable[[Task], int] = lambda _: 1,
) -> Iterator[Result]:
    """The results in order, for tasks that cover so many `mentions`. What `work` changes may be
    lost. Workers are forked, so that nothing is copied; only Linux does that safely."""
    workers = min(core_count(), len(tasks), mentions // MENTIONS_PER_WORKER)
    if workers < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from map(work, progress(tasks, label, size))
        return
    release_freed_memory()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, tasks))
    try:
        results = pool.map(_run, range(len(tasks)))
        for _ in progress(tasks, label, size):
            yield next(results)
    except BrokenExecutor as error:
        raise CorefweaveError(
            f"{label}: a worker was killed, most likely for want of memory. Run it again with "
            "OMP_NUM_THREADS=1: what was finished is kept."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def release_freed_memory() -> None:
    """Allocators keep freed pages, which a later step or a worker seldom fills again."""
    pa.default_memory_pool().release_unused()
    if trim := sys.platform == "linux" and getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _start(work: Callable, tasks: Sequence) -> None:
    gc.freeze()  # sweeping the parent's objects would copy their pages
    silence_this_thread()
    threadpool_limits(1, user_api="blas")
    _inherited[:] = work, tasks
    Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    """Keep a worker small, and end it if its parent is killed, or it would wait for ever."""
    if parent := multiprocessing.parent_process():
        while parent.is_alive():
            release_freed_memory()
            parent.join(SECONDS_BETWEEN_RELEASES)
        os._exit(1)


def _run(number: int) -> Any:
    work, tasks = _inherited
    return work(tasks[number])
