"""Training the parser, with or without its adversarial loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from corefweave.config import ParserSettings
from corefweave.discourse.adversary import Adversary, Decisions
from corefweave.discourse.parser import Parser, Text
from corefweave.discourse.units import Units
from corefweave.nn.training import Run, dealer, fit
from corefweave.text.rst import Tree


def train_parser(
    units: Units, texts: Sequence[Text], trees: Sequence[Tree], settings: ParserSettings, run: Run
) -> Parser:
    torch.manual_seed(run.seed)
    parser = Parser(units.width, settings)
    parser.standardise.fit(torch.cat([units.vectors(text).flatten(1) for text in texts]))
    adversary = Adversary() if settings.adversarial_weight else None
    examples = [(text, tree) for text, tree in zip(texts, trees, strict=True) if tree]

    def loss(batch: np.ndarray) -> Tensor:
        batch_texts, batch_trees = zip(*(examples[index] for index in batch), strict=True)
        logits, gold = parser(units, batch_texts, batch_trees)
        total = (
            cross_entropy(logits.splits, gold.splits)
            + cross_entropy(logits.nuclearity, gold.nuclearity, label_smoothing=0.05) / 2
            + cross_entropy(logits.relation, gold.relation, label_smoothing=0.05) / 2
        )
        if adversary is None:
            return total
        real = Decisions(
            *(one_hot(g, scores.shape[1]) for g, scores in zip(gold, logits, strict=True))
        )
        predicted = Decisions(*(scores.softmax(1) for scores in logits))
        fooling, judging = adversary.losses(batch_trees, real, predicted)
        return total + settings.adversarial_weight * fooling + judging

    sizes = [len(tree) for _, tree in examples]
    batches = dealer(len(examples), settings.batch_size, sizes)
    trained = nn.ModuleList([parser, adversary]) if adversary else parser
    fit(trained, batches, loss, settings, run, name="parser")
    return parser
