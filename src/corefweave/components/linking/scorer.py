"""The pair scorer: two rounds, each the mean of a few small networks. It is applied in NumPy, so
that the default model needs no torch; `network.PairNetwork` is what trains the weights."""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr

from corefweave.components.linking.features import Columns, Features, stacked
from corefweave.errors import CorefweaveError

HOPELESS_LOGIT = -5.8  # a pair that one network scores below this is not shown to the others
PAIRS_PER_PASS = 4096  # which stay in a CPU's cache
DESCRIPTION = "description"

Weights = Mapping[str, np.ndarray]
Activation = Literal["gelu", "relu"]


def part(weights: Weights, prefix: str) -> dict[str, np.ndarray]:
    return {
        k.removeprefix(f"{prefix}."): v for k, v in weights.items() if k.startswith(f"{prefix}.")
    }


def under(prefix: str, weights: Weights) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": array for name, array in weights.items()}


class Round(NamedTuple):
    """A network per fold. New pairs get their mean; a training pair, the one that never saw it."""

    folds: list[Weights]
    activation: Activation
    # The names of the columns that it reads. Without them it reads the first, but for `unread`.
    pairs: list[str] | None = None
    items: list[str] | None = None
    unread: str | None = None

    @classmethod
    def of(cls, arrays: Weights) -> "Round":
        numbers = sorted({name.partition(".")[0] for name in arrays} - {DESCRIPTION}, key=int)
        folds = [{k: v.astype(np.float32) for k, v in part(arrays, n).items()} for n in numbers]
        return cls(list(folds), **json.loads(arrays[DESCRIPTION].tobytes()))

    def arrays(self) -> dict[str, np.ndarray]:
        """Matrices go in half precision."""
        said = {key: value for key, value in self._asdict().items() if key != "folds"}
        return described(**said) | {
            f"{number}.{name}": array.astype(np.float16) if array.ndim > 1 else array
            for number, fold in enumerate(self.folds)
            for name, array in fold.items()
        }

    def logits(self, features: Features, fold: int | None = None) -> np.ndarray:
        first, *others = self.folds if fold is None else [self.folds[fold]]
        pairs = self._table(features.pairs, self.pairs, len(first["pair_scale.mean"]))
        items = self._table(features.items, self.items, len(first["item_scale.mean"]))
        logits = self._apply(first, features.ends, pairs, items, features.vectors)
        rows = np.flatnonzero(logits > HOPELESS_LOGIT)
        hopeful = features.ends[rows], pairs[rows], items, features.vectors
        logits[rows] = np.mean([logits[rows], *(self._apply(n, *hopeful) for n in others)], 0)
        return logits

    def _table(self, columns: Columns, names: list[str] | None, count: int) -> np.ndarray:
        for name in (name for name in names or () if name not in columns):
            raise CorefweaveError(
                f"The model reads the feature {name!r}, which this corefweave lacks. Upgrade it."
            )
        return stacked(columns, names or [name for name in columns if name != self.unread][:count])

    def _apply(
        self,
        weights: Weights,
        ends: np.ndarray,
        pairs: np.ndarray,
        items: np.ndarray,
        vectors: np.ndarray,
    ) -> np.ndarray:
        def linear(name: str, inputs: np.ndarray) -> np.ndarray:
            return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

        def layer(name: str, *inputs: np.ndarray) -> np.ndarray:
            outputs = linear(name, np.hstack(inputs))
            return outputs.clip(min=0) if self.activation == "relu" else outputs * ndtr(outputs)

        def scaled(name: str, inputs: np.ndarray) -> np.ndarray:
            return (inputs - weights[f"{name}.mean"]) / weights[f"{name}.scale"]

        senses = [np.tanh(linear("sense", 6 * vectors))] if "sense.bias" in weights else []
        items = layer("item", scaled("item_scale", items), *senses)
        logits = np.empty(len(ends), np.float32)
        for start in range(0, len(ends), PAIRS_PER_PASS):
            some = slice(start, start + PAIRS_PER_PASS)
            one, other = items[ends[some].T]
            hidden = layer("pair", scaled("pair_scale", pairs[some]), one + other, one * other)
            logits[some] = linear("output", layer("middle", hidden))[:, 0]
        return logits


def described(**content: object) -> dict[str, np.ndarray]:
    return {DESCRIPTION: np.frombuffer(json.dumps(content).encode(), np.uint8)}


class Rounds(NamedTuple):
    first: Round
    second: Round

    def arrays(self) -> dict[str, np.ndarray]:
        return under("first", self.first.arrays()) | under("second", self.second.arrays())

    def columns(self) -> dict[str, list[str] | None]:
        first, second = self
        return {"items": first.items, "first round": first.pairs, "second round": second.pairs}
