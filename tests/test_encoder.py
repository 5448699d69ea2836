import pytest
import torch

from corefweave import CorefweaveError, Document
from corefweave.config import EncoderSettings
from corefweave.encoders.backends import BACKENDS
from corefweave.encoders.hub import SPLITTABLE, model_folder
from corefweave.encoders.torch_backend import Encoder
from corefweave.encoders.vectors import Vectors
from corefweave.text.collection import Collection


@pytest.mark.parametrize("family", SPLITTABLE)
def test_the_two_halves_equal_the_whole(tiny_encoder, family, full_precision):
    whole, lower = Encoder(tiny_encoder(family)), Encoder(tiny_encoder(family))
    lower.keep_lower(1)
    ids = [tokens.ids for tokens in whole.tokenize([[["the", "dam", "burst"]], [["rain"]]])]
    for cached, expected in zip(lower(ids, [1]), whole(ids, [3]), strict=True):
        states = cached.transpose(0, 1)
        for layer in (1, 2):
            states = whole.run_layer(layer, states, states, states.new_zeros(1, 1, 1, len(cached)))
        torch.testing.assert_close(states[0], expected[:, 0], atol=1e-4, rtol=0)


def test_text_past_the_models_limit_is_read_in_windows(tiny_encoder):
    encoder = Encoder(tiny_encoder())
    (tokens,) = encoder.tokenize([[["the"] * 199 + ["dam"]]])
    (states,) = encoder([tokens.ids], [3])
    assert len(states) == 202 > encoder.max_tokens
    assert tokens.words[-1].tolist() == [200, 201]


@pytest.mark.parametrize(("rank", "marker"), [(2, "lora_"), (0, "")])
def test_only_the_top_layers_train(tiny_encoder, rank, marker):
    encoder = Encoder(tiny_encoder())
    encoder.unfreeze_top(1, rank)
    trained = [name for name, weight in encoder.named_parameters() if weight.requires_grad]
    assert trained
    assert all("layer.2." in name and marker in name for name in trained)


def test_merged_adapters_give_the_same_vectors(tiny_encoder, full_precision):
    encoder = Encoder(tiny_encoder())
    ids = [encoder.tokenize([[["the", "dam"]]])[0].ids]
    pretrained = encoder(ids, [3])[0]
    encoder.unfreeze_top(2, 2)
    for weight in encoder.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.2)
    adapted = encoder(ids, [3])[0]
    encoder.merge_adapters()
    assert not torch.allclose(adapted, pretrained, atol=0.01)
    torch.testing.assert_close(encoder(ids, [3])[0], adapted, atol=1e-4, rtol=0)


def test_the_cache_encodes_only_what_is_new_or_damaged(tiny_encoder, tmp_path, monkeypatch):
    encoded = []
    tokenize = Encoder.tokenize
    monkeypatch.setattr(
        Encoder, "tokenize", lambda self, texts: encoded.extend(texts) or tokenize(self, texts)
    )

    def encode(text):
        encoded.clear()
        settings = EncoderSettings(name=tiny_encoder(), layers=[2], passage_words=0)
        return Vectors(Collection([Document(id="d", text=text)]), settings, tmp_path)[0].tokens

    cold = encode("The dam burst.")
    assert torch.equal(encode("The dam burst. Rain fell."), cold)
    assert encoded == [(("Rain", "fell", "."),)]
    for shard in list(tmp_path.rglob("*.safetensors")):
        shard.write_bytes(b"broken")
    assert torch.equal(encode("The dam burst."), cold)
    assert len(encoded) == 1


def test_a_flipped_bit_in_the_cache_is_noticed(tiny_encoder, tmp_path, caplog):
    settings = EncoderSettings(name=tiny_encoder(), layers=[2], passage_words=0)
    collection = Collection([Document(id="d", text="The dam burst after a week of rain.")])
    cold = Vectors(collection, settings, tmp_path)[0].tokens
    (path,) = tmp_path.rglob("*.safetensors")
    content = bytearray(path.read_bytes())
    content[-100] ^= 64
    path.write_bytes(content)
    assert torch.equal(Vectors(collection, settings, tmp_path)[0].tokens, cold)
    assert "is damaged" in caplog.text


def test_an_unreachable_model_gets_advice(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(CorefweaveError, match=r"Cannot fetch the model 'no/such'.*local folder"):
        model_folder("no/such")


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(CorefweaveError, match="pickled weights are never loaded"):
        model_folder(str(tmp_path))


def test_the_int8_back_end_gives_nearly_torchs_vectors_for_a_text_of_any_length(tiny_encoder):
    passages = [(("the", "dam", "burst"),), (("rain", "fell", "on", "the", "town") * 30,)]
    exact, rounded = (
        BACKENDS[b](tiny_encoder(), [1, 2]).encode(passages) for b in ("torch", "int8")
    )
    for one, other in zip(exact, rounded, strict=True):
        assert (one.words == other.words).all()
        assert abs(one.tokens - other.tokens).mean() < 0.05 * abs(one.tokens).mean()
