"""The cores and the GPU that a run may use, found without importing torch where there is no GPU."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import get_args

from corefweave.config import Device
from corefweave.errors import CorefweaveError
from corefweave.storage.progress import log

# Unset while training, which takes a GPU if torch has one.
chosen_device: ContextVar[str | None] = ContextVar("device", default=None)


def core_count() -> int:
    """Those that the process may run on, or fewer if OMP_NUM_THREADS says so."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(wanted), cores) if wanted.isdecimal() and int(wanted) else cores


def choose_device(wanted: Device, *, gains_from_gpu: bool = True) -> str:
    """`auto` takes a GPU only if torch can use it, and the work `gains_from_gpu`."""
    if wanted not in get_args(Device):
        raise CorefweaveError(f"device must be 'auto', 'cpu' or 'cuda', not {wanted!r}.")
    if wanted == "cpu" or (wanted == "auto" and not (gains_from_gpu and _has_gpu())):
        return "cpu"
    if not (problem := _gpu_problem()):
        return "cuda"
    if wanted == "cuda":
        raise CorefweaveError(f"{problem}. Use --device cpu.")
    log.warning("%s, so the CPU does the work.", problem)
    return "cpu"


def check_gpu_for_training() -> None:
    """Training takes any GPU that torch finds."""
    if _has_gpu() and (problem := _gpu_problem()):
        raise CorefweaveError(f"{problem}. Use --resources gpu=0.")


def _has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    import torch

    return torch.cuda.is_available()


def _gpu_problem() -> str | None:
    import torch

    if not torch.cuda.is_available():
        return "torch finds no GPU here"
    try:
        (torch.ones(1, device="cuda") + 1).item()  # a GPU too old for this torch fails only now
    except RuntimeError as error:
        return "torch cannot use the GPU ({})".format(str(error).partition("\n")[0])
    return None


@contextmanager
def on_device(name: str) -> Iterator[None]:
    token = chosen_device.set(name)
    try:
        yield
    finally:
        chosen_device.reset(token)
