"""The one way to save a model: what was trained, as safetensors, without the pretrained part."""

from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device
from corefweave.storage.files import FORMAT_VERSION, check_version, replacing

RUN = 64
LEAST_FOR_BYTES = 10_000
SCALES = "/scales"

Module = TypeVar("Module", bound=torch.nn.Module)


def trained_state(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    frozen = {name for name, weight in model.named_parameters() if not weight.requires_grad}
    return {name: tensor for name, tensor in model.state_dict().items() if name not in frozen}


def write_tensors(path: Path, tensors: dict[str, torch.Tensor]) -> None:
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save(copies, metadata={"format_version": str(FORMAT_VERSION)}))


def read_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        with safe_open(path, framework="pt") as file:
            check_version((file.metadata() or {}).get("format_version"), path)
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}
    except SafetensorError as error:
        raise CorefweaveError(f"{path} is damaged ({error}). Copy or make it again.") from error


def save_weights(model: torch.nn.Module, path: Path, *, in_bytes: bool = False) -> None:
    """Matrices go in half precision or, `in_bytes`, large ones as int8 with a scale for each run of
    weights. The model is rounded alike, so it scores as it will load."""
    tensors = {}
    for name, tensor in trained_state(model).items():
        if in_bytes and tensor.numel() >= LEAST_FOR_BYTES and tensor.numel() % RUN == 0:
            runs = tensor.reshape(-1, RUN)
            tensors[name + SCALES] = scales = (
                runs.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            )
            tensors[name] = (runs / scales).round().to(torch.int8).reshape(tensor.shape)
        else:
            tensors[name] = tensor.half() if tensor.dim() > 1 else tensor
    write_tensors(path, tensors)
    load_weights(model, path)


def load_weights(model: Module, path: Path) -> Module:
    stored = read_tensors(path)
    for name in [name for name in stored if name + SCALES in stored]:
        runs = stored[name].reshape(-1, RUN) * stored.pop(name + SCALES)
        stored[name] = runs.reshape(stored[name].shape)
    expected = {name: tensor.shape for name, tensor in trained_state(model).items()}
    if expected != {name: tensor.shape for name, tensor in stored.items()}:
        raise CorefweaveError(f"{path} does not fit the model that its settings describe.")
    model.load_state_dict(stored, strict=False)
    return model.to(device()).eval()
