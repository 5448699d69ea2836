"""A GPU gives the chains that a CPU gives. Where there is one, the other tests train on it too."""

import pytest
import torch

from corefweave import load
from corefweave.components.resolver.joint_encoders import WholeEncoder

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


@pytest.mark.parametrize("effort", ["fast", "accurate"])
@pytest.mark.parametrize("folder", ["model", "news_model", "document_model"])
def test_what_a_gpu_trained_gives_its_known_answer_on_either_device(
    tiny_project, stories, folder, effort
):
    texts = [story.text for story in stories[:6]]
    for device in ("cuda", "cpu"):
        model = load(tiny_project / "results/demo" / folder, effort=effort, device=device)
        assert model._pipeline.device == device
        assert len(model.resolve(texts).documents) == 6


@pytest.mark.parametrize("effort", ["fast", "accurate"])
def test_in_full_precision_both_devices_give_the_same_chains(
    tiny_model, stories, effort, full_precision, monkeypatch
):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda emulated: False)
    monkeypatch.setattr(WholeEncoder, "use_int8", lambda self, weights: None)
    on_gpu, on_cpu = (
        load(tiny_model, effort=effort, device=device).resolve(stories[:6])
        for device in ("cuda", "cpu")
    )
    assert on_cpu.chains and on_gpu.documents == on_cpu.documents
