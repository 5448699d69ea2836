"""Training curves, taken from the last checkpoint of each network that a stage trained."""

from pathlib import Path

from safetensors import safe_open

from corefweave.storage.files import write_json

CURVES = "curves.json"
POINTS = 40


def write_curves(checkpoints: Path, output: Path) -> None:
    curves = []
    for path in sorted(checkpoints.glob("*.safetensors")):
        with safe_open(path, framework="np") as file:
            losses = file.get_tensor("steps/losses")
        size = len(losses) // POINTS + 1
        curves += [
            {"network": path.stem, "step": step, "loss": float(losses[step - size : step].mean())}
            for step in range(size, len(losses) + 1, size)
        ]
    if curves:
        write_json(output / CURVES, curves)
