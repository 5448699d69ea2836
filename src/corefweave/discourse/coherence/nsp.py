"""Ranking cross-document orders: by fine-tuned next-sentence prediction, or by entailment."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from corefweave.config import NspSettings
from corefweave.discourse.coherence.orders import Instance, Order
from corefweave.encoders.torch_backend import Encoder
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device, encoder_precision, length_batches
from corefweave.nn.training import Run, dealer, fit
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection
from corefweave.text.words import render


class JunctionModel(nn.Module):
    """A classifier of sentence pairs, one of whose classes, `follows`, stands for coherence."""

    def __init__(self, encoder: Encoder, follows: int) -> None:
        super().__init__()
        self.encoder, self._follows = encoder, follows

    def forward(self, collection: Collection, junctions: Sequence[Order]) -> Tensor:
        """For each two sentences, the logit that the second follows from the first."""
        texts = [
            tuple(render(collection.sentences[s].words)[0] for s in pair) for pair in junctions
        ]
        limits = {"truncation": True, "max_length": self.encoder.max_tokens}
        inputs = self.encoder.tokenizer(texts, padding=True, return_tensors="pt", **limits)
        with encoder_precision():
            logits = self.encoder.model(**inputs.to(device())).logits.float()
        others = [label for label in range(logits.shape[1]) if label != self._follows]
        return logits[:, self._follows] - logits[:, others].logsumexp(1)

    @torch.no_grad()
    def scores(self, collection: Collection, instances: Sequence[Instance]) -> np.ndarray:
        """[2, instances]: the scores of the first orders, and of the second."""
        junctions = [junction for instance in instances for junction in instance.junctions()]
        scores = np.zeros(len(junctions))
        for batch in progress(length_batches(_lengths(collection, junctions)), "Ranking orders"):
            scores[batch] = self(collection, [junctions[index] for index in batch]).cpu().numpy()
        return scores.reshape(-1, 2).T

    def rank(self, collection: Collection, instances: Sequence[Instance]) -> list[Instance]:
        first, second = self.scores(collection, instances)
        return [
            instance if in_order else Instance(instance.worse, instance.better)
            for instance, in_order in zip(instances, first >= second, strict=True)
        ]


def next_sentence_model(settings: NspSettings) -> JunctionModel:
    encoder = Encoder(settings.encoder, head="AutoModelForNextSentencePrediction")
    encoder.unfreeze_top(settings.trained_layers, settings.adapter_rank)
    encoder.model.cls.requires_grad_(True)
    return JunctionModel(encoder, follows=0)


def entailment_model(name: str) -> JunctionModel:
    encoder = Encoder(name, head="AutoModelForSequenceClassification")
    labels = {label.lower(): number for number, label in encoder.model.config.id2label.items()}
    if "entailment" not in labels:
        raise CorefweaveError(f"orders.nli needs an NLI model, and {name} has no entailment label.")
    return JunctionModel(encoder, labels["entailment"])


def train_nsp(
    collection: Collection, instances: Sequence[Instance], settings: NspSettings, run: Run
) -> JunctionModel:
    torch.manual_seed(run.seed)
    model = next_sentence_model(settings)
    junctions = [junction for instance in instances for junction in instance.junctions()]

    def loss(batch: np.ndarray) -> Tensor:
        logits = model(collection, [junctions[index] for index in batch])
        is_next = torch.from_numpy(batch % 2 == 0).to(logits)
        # Pretraining's negatives came from other documents, so on these it is far too sure.
        return nn.functional.binary_cross_entropy_with_logits(logits / 4, is_next)

    lengths = _lengths(collection, junctions)
    batches = dealer(len(junctions), settings.batch_size, lengths)
    fit(model, batches, loss, settings, run, name="nsp")
    return model


def _lengths(collection: Collection, junctions: Sequence[Order]) -> list[int]:
    return [sum(len(collection.sentences[s].words) for s in pair) for pair in junctions]
