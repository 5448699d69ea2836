"""What a stage costs in time and memory."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import psutil

SECONDS_BETWEEN_SAMPLES = 0.05


@contextmanager
def measured() -> Iterator[dict[str, int]]:
    """The figures come at the end, and are of this process. `peak_mb` counts the pages of mapped
    files, which the system takes back when it needs room. On Linux, `held_mb` does not."""
    started, process, ended = time.monotonic(), psutil.Process(), Event()
    cost = {"held_mb": _held(process)}

    def sample() -> None:
        while not ended.wait(SECONDS_BETWEEN_SAMPLES):
            cost["held_mb"] = max(cost["held_mb"], _held(process))

    (sampler := Thread(target=sample, daemon=True)).start()
    try:
        yield cost
    finally:
        ended.set()
        sampler.join()
    cost.update(seconds=round(time.monotonic() - started), peak_mb=_peak(process))


def _held(process: psutil.Process) -> int:
    memory = process.memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) >> 20


def _peak(process: psutil.Process) -> int:
    if sys.platform == "win32":
        return process.memory_info().peak_wset >> 20
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak >> (20 if sys.platform == "darwin" else 10)
