import pytest
import torch

from corefweave import Document, Mention
from corefweave.components.resolver.joint_encoders import FLAGS, Reading, WholeEncoder
from corefweave.encoders.torch_backend import Encoder
from corefweave.nn.devices import device
from corefweave.nn.hardware import on_device
from corefweave.nn.weights import save_weights
from corefweave.text.collection import Collection
from corefweave.workflow.configuring import load_config

TEXTS = "It rose .", "It sank .", "The dam broke .", "A town slept .", "Rain " + "and rain " * 20


@pytest.fixture(scope="module")
def pile():
    mentions = [Mention(start=3, end=7, kind="event")]
    return Collection(Document(id=t, text=t, mentions=mentions * t.startswith("It")) for t in TEXTS)


def whole_encoder(name):
    torch.manual_seed(0)
    return WholeEncoder(Encoder(name), load_config({}).resolver).to(device()).eval()


@torch.no_grad()
def read(encoder, pile, *bridges):
    """The two mentions' vectors, across each bridge, which is named by one of its words."""
    number = {word: n for n, sentence in enumerate(pile.sentences) for word in sentence.words}
    texts = [(number["rose"], number[word], number["sank"]) for word in bridges]
    return encoder(pile, None, [Reading(text, pile.mentions) for text in texts])


@torch.no_grad()
def test_the_whole_encoder_reads_the_bridge_and_the_marks(pile, tiny_encoder, full_precision):
    encoder = whole_encoder(tiny_encoder())
    one, other = read(encoder, pile, "broke", "slept").chunk(2)
    assert torch.allclose(one, read(encoder, pile, "broke"), atol=1e-5)
    assert not torch.allclose(one, other, atol=1e-3)
    encoder.marks[FLAGS.index("entity")] = torch.arange(16)
    assert torch.allclose(one, read(encoder, pile, "broke"), atol=1e-5)
    encoder.marks[FLAGS.index("event")] = torch.arange(16)
    assert not torch.allclose(one, read(encoder, pile, "broke"), atol=1e-3)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_int8_reads_as_torch_does_with_its_marks_and_in_windows(
    family, pile, tiny_encoder, full_precision, tmp_path
):
    with on_device("cpu"):
        encoder = whole_encoder(tiny_encoder(family))
        unmarked = read(encoder, pile, "broke", "Rain")
        encoder.marks.data *= 20
        save_weights(encoder, tmp_path / "weights")
        exact = read(encoder, pile, "broke", "Rain")
        encoder.encoder.merge_adapters()
        encoder.use_int8(tmp_path / "weights")
        rounded = read(encoder, pile, "broke", "Rain")
    assert len(encoder.encoder.to_tokens([TEXTS[-1].split()]).ids) > encoder.encoder.max_tokens
    assert (rounded - exact).norm(dim=1).max() < 0.2 * (unmarked - exact).norm(dim=1).min()
