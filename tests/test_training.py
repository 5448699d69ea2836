import pytest
import torch
from safetensors.torch import save_file

from corefweave import CorefweaveError
from corefweave.config import TrainingSettings
from corefweave.nn import training
from corefweave.nn.devices import device, length_batches
from corefweave.nn.layers import feed_forward
from corefweave.nn.training import Run, fit, shuffled_batches
from corefweave.nn.weights import load_weights, read_tensors, save_weights


def train(checkpoints, fail_at=None):
    torch.manual_seed(0)
    model, rows, steps = feed_forward(3, 8, 1, 0.2), torch.randn(40, 3).to(device()), []

    def loss(batch):
        if len(steps) == fail_at:
            raise KeyboardInterrupt
        steps.append(batch)
        return (model(rows[batch])[:, 0] - rows[batch, 0]).square().mean()

    settings = TrainingSettings(epochs=4, batch_size=8, learning_rate=0.05)
    fit(
        model,
        lambda rng: shuffled_batches(40, 8, rng),
        loss,
        settings,
        Run(1, checkpoints),
        name="toy",
    )
    return model, len(steps), loss(range(40)).item()


def test_threads_do_not_change_a_training_from_run_to_run():
    def trained():
        torch.manual_seed(0)
        table, rows = torch.nn.Linear(64, 4), torch.randint(4, (20_000,))
        wanted = torch.randn(len(rows), 64)
        settings = TrainingSettings(epochs=20, batch_size=1, learning_rate=0.05)

        def loss(_):
            return (table.weight[rows] - wanted.to(device())).square().mean()

        fit(table, lambda rng: [0], loss, settings, Run(0), name="table")
        return table.weight.tolist()

    assert trained() == trained()


def test_a_resumed_run_ends_as_an_undisturbed_one(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    undisturbed, steps, error = train(None)
    assert steps == 20
    assert error < 0.1
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, fail_at=7)
    resumed, steps, _ = train(tmp_path)
    assert steps == 13
    torch.testing.assert_close(resumed.state_dict(), undisturbed.state_dict(), atol=0, rtol=0)


def test_only_trained_weights_are_saved(tmp_path):
    model = feed_forward(3, 8, 1, 0)
    model[0].requires_grad_(False)
    save_weights(model, tmp_path / "weights")
    assert set(read_tensors(tmp_path / "weights")) == {"3.weight", "3.bias"}
    with pytest.raises(CorefweaveError, match="does not fit"):
        load_weights(feed_forward(3, 8, 1, 0), tmp_path / "weights")


def test_weights_of_an_unknown_version_are_refused(tmp_path):
    save_file({"x": torch.zeros(1)}, tmp_path / "weights", metadata={"format_version": "99"})
    with pytest.raises(CorefweaveError, match="format version 99"):
        read_tensors(tmp_path / "weights")


def test_batches_keep_to_their_budget():
    assert length_batches([3, 50, 4, 9, 5], tokens=18) == [[1], [3, 4], [2, 0]]
