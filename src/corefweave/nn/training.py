"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from corefweave.config import TrainingSettings
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device, mixed_precision
from corefweave.nn.weights import read_tensors, trained_state, write_tensors
from corefweave.storage.progress import log, progress

SECONDS_BETWEEN_CHECKPOINTS = 60
WARM_UP_SHARE = 0.06
GENTLE_SHARE = 0.02

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Run:
    """What makes a training repeatable and, given a folder for checkpoints, resumable."""

    seed: int
    checkpoints: Path | None = None


def shuffled_batches(
    count: int, size: int, rng: np.random.Generator, lengths: Sequence[int] | None = None
) -> list[np.ndarray]:
    """Indices in random batches; given `lengths`, each batch needs little padding."""
    order = rng.permutation(count)
    if lengths is not None:
        order = np.argsort(np.array(lengths) * rng.uniform(0.95, 1.05, count))
    batches = [order[start : start + size] for start in range(0, count, size)]
    return [batches[index] for index in rng.permutation(len(batches))]


def dealer(
    count: int, size: int, lengths: Sequence[int] | None = None
) -> Callable[[np.random.Generator], list[np.ndarray]]:
    """The usual `batches` for `fit`."""
    return lambda rng: shuffled_batches(count, size, rng, lengths)


def fit(
    model: torch.nn.Module,
    batches: Callable[[np.random.Generator], Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    settings: TrainingSettings,
    run: Run,
    *,
    name: str,
    gentle: torch.nn.Module | None = None,
) -> None:
    """Train with AdamW, warm-up and linear decay. `batches` deals out one epoch.

    `gentle` is a pretrained part of the model, which learns at a small share of the rate.
    Every step seeds its own randomness, so a resumed run ends exactly as an undisturbed one.
    """
    model.to(device()).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    pretrained = set(gentle.parameters()) if gentle else set()
    groups = [
        {"params": [weight for weight in weights if (weight in pretrained) == slow], "share": share}
        for slow, share in ((False, 1), (True, GENTLE_SHARE))
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    steps = [
        batch
        for epoch in range(settings.epochs)
        for batch in batches(np.random.default_rng([run.seed, epoch]))
    ]
    checkpoint = run.checkpoints / f"{name}.safetensors" if run.checkpoints else None
    losses = _restore(checkpoint, model, optimizer) if checkpoint and checkpoint.exists() else []
    if losses:
        log.info("Resuming %s after step %d of %d.", name, len(losses), len(steps))

    warm_up = math.ceil(WARM_UP_SHARE * len(steps))
    saved = time.monotonic()
    for step in progress(range(len(losses), len(steps)), f"Training {name}"):
        torch.manual_seed(run.seed * 1_000_003 + step)
        scale = min((step + 1) / warm_up, (len(steps) - step) / max(len(steps) - warm_up, 1))
        for group in optimizer.param_groups:
            group["lr"] = settings.learning_rate * scale * group["share"]
        optimizer.zero_grad()
        with mixed_precision():
            value = loss(steps[step])
        with _in_fixed_order():
            value.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        losses.append(value.item())
        due = time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(steps)
        if checkpoint and due:
            _save(checkpoint, model, optimizer, losses)
            saved = time.monotonic()
    model.eval()


@contextmanager
def _in_fixed_order() -> Iterator[None]:
    """A CPU's threads would sum the gradients of an indexed tensor in the order that they come."""
    before = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("warn" if device().type == "cpu" else before)
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)


def _save(
    path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, losses: list[float]
) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in trained_state(model).items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
    write_tensors(path, {**tensors, "steps/losses": torch.tensor(losses)})


def _restore(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> list[float]:
    """Gives the loss of each step that is done."""
    try:
        tensors = read_tensors(path)
    except CorefweaveError:
        log.warning("The checkpoint %s is damaged, so this training starts again.", path)
        return []
    groups: dict[str, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = tensor
    model.load_state_dict(groups.pop("model"), strict=False)
    losses = groups.pop("steps")["losses"].tolist()
    moments = {int(index): state for index, state in groups.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
    return losses
