"""Giving each job on a machine a GPU of its own. Snakemake only counts them."""

import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from corefweave.storage.files import file_name

VISIBLE = "CUDA_VISIBLE_DEVICES"


@contextmanager
def claiming_gpu(wanted: int | None) -> Iterator[None]:
    """To be entered before torch looks for GPUs. With none free, the job shares the first."""
    with ExitStack() as claims:
        if wanted == 0:
            os.environ[VISIBLE] = ""
        elif wanted == 1 and len(gpus := _gpus()) > 1:
            (folder := Path("work", "gpus")).mkdir(parents=True, exist_ok=True)
            for gpu in gpus:
                with suppress(Timeout):
                    path = folder / file_name(f"{platform.node()}-{gpu}.lock")
                    claims.enter_context(FileLock(path, blocking=False))
                    os.environ[VISIBLE] = gpu
                    break
        yield


def _gpus() -> list[str]:
    if VISIBLE in os.environ:
        return os.environ[VISIBLE].split(",")
    if not shutil.which("nvidia-smi"):
        return []
    command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listing = subprocess.run(command, capture_output=True, text=True, check=False)
    return [] if listing.returncode else listing.stdout.split()
