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

_inherited: list[Any] = []  # in a worker: its work and the tasks


def in_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], label: str, mentions: int
) -> Iterator[Result]:
    """The results in order, for tasks that cover so many `mentions`. What `work` changes may be
    lost. Workers are forked, so that nothing is copied; only Linux does that safely."""
    workers = min(core_count(), len(tasks), mentions // MENTIONS_PER_WORKER)
    if workers < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from map(work, progress(tasks, label))
        return
    _release_freed_memory()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, tasks))
    try:
        results = pool.map(_run, range(len(tasks)))
        for _ in progress(tasks, label):
            yield next(results)
    except BrokenExecutor as error:
        raise CorefweaveError(
            f"{label}: a worker was killed, most likely for want of memory. Run it again with "
            "OMP_NUM_THREADS=1: what was finished is kept."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _release_freed_memory() -> None:
    """Allocators keep freed pages, of which each worker would copy those that it used."""
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)


def _start(work: Callable, tasks: Sequence) -> None:
    gc.freeze()  # sweeping the parent's objects would copy their pages
    silence_this_thread()
    threadpool_limits(1, user_api="blas")
    _inherited[:] = work, tasks
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or a worker would wait for ever after its parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    work, tasks = _inherited
    return work(tasks[number])
