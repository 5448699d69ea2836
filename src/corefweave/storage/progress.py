"""Progress as log records, so that it reads the same in a terminal and in a job's log."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from corefweave.errors import CorefweaveError

log = logging.getLogger("corefweave")

SECONDS_BETWEEN_REPORTS = 20

Item = TypeVar("Item")

_thread = threading.local()


def silence_this_thread() -> None:
    """For a worker, whose estimates for one task would be taken for the whole job's."""
    _thread.silent = True


def progress(
    items: Collection[Item], label: str, size: Callable[[Item], int] = lambda _: 1
) -> Iterator[Item]:
    """Yield the items, now and then logging how many are done and how long the rest will take.
    Items in the order of their cost need a `size`, or the first would set the pace for all."""
    first_done = reported = time.monotonic()
    timed, remaining = 0, sum(map(size, items))
    for done, item in enumerate(items, start=1):
        yield item
        now = time.monotonic()
        remaining -= size(item)
        due = now - reported >= SECONDS_BETWEEN_REPORTS and not hasattr(_thread, "silent")
        if done == 1:  # it pays for whatever is loaded once, so the pace is timed from here
            first_done = reported = now
            if due:
                log.info("%s: 1 of %d", label, len(items))
            continue
        timed += size(item)
        if due:
            left = timedelta(seconds=round((now - first_done) / timed * remaining))
            log.info("%s: %d of %d, about %s left", label, done, len(items), left)
            reported = now


@contextmanager
def as_command() -> Iterator[None]:
    """Log to standard error, and end on a user's error with one line and status 1."""
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    except (CorefweaveError, OSError) as error:
        sys.exit(f"corefweave: {error}")
