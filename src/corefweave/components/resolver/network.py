"""The discourse resolver: it scores every mention pair of a joint text in one pass."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self, cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from corefweave.components.resolver.joint_encoders import Reading, WholeEncoder, make_joint_encoder
from corefweave.components.resolver.tree_features import Query, TreeFeatures
from corefweave.config import EncoderSettings, ResolverSettings
from corefweave.discourse.units import Units
from corefweave.documents import KINDS, Kind
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device, length_batches, mixed_precision
from corefweave.nn.layers import Standardise, feed_forward
from corefweave.nn.weights import load_weights
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection
from corefweave.text.rst import Tree

Text = tuple[int, ...]


class Discourse(NamedTuple):
    """Everything that the resolver reads."""

    collection: Collection
    vectors: Vectors
    units: Units
    trees: Mapping[Text, Tree]  # like the units, empty if the resolver does without

    @classmethod
    def of_text(cls, collection: Collection) -> Self:
        """For a resolver with a whole encoder and no tree, which reads no stored vectors."""
        return cls(collection, cast(Vectors, None), cast(Units, None), {})


class Example(NamedTuple):
    text: Text  # what the encoder reads
    parsed: Text  # what the tree covers: the same text or, within a document, the document
    pairs: np.ndarray  # [pairs, 2]: mentions
    rows: np.ndarray  # [pairs]: their places in the table of candidates


def kind_groups(settings: ResolverSettings) -> dict[str, tuple[Kind, ...]]:
    """Each resolver's name, and the kinds that it serves."""
    if settings.shared_trunk:
        return {"resolver": KINDS}
    return {f"resolver-{kind}": (kind,) for kind in KINDS}


def make_examples(candidates: pd.DataFrame, kinds: Sequence[Kind]) -> list[Example]:
    pairs = candidates[["first", "second"]].to_numpy()
    rows: dict[tuple[Text, Text], list[int]] = {}
    for row, (kind, text, parsed) in enumerate(candidates[["kind", "text", "parsed"]].to_numpy()):
        if kind in kinds:
            rows.setdefault((text, parsed), []).append(row)
    return [Example(*texts, pairs[places], np.array(places)) for texts, places in rows.items()]


class Resolver(nn.Module):
    def __init__(
        self, settings: ResolverSettings, cached: EncoderSettings | None, cached_width: int = 0
    ) -> None:
        super().__init__()
        self.trunk = make_joint_encoder(settings, cached)  # so named in stored weights
        self.symmetric = settings.local_features == "symmetric"
        width = self.trunk.encoder.width
        self.standardise = Standardise(width)
        self.tree = TreeFeatures(cached_width, settings.dropout) if settings.tree else None
        inputs = 3 * width + TreeFeatures.outputs * settings.tree + 3 * self.symmetric
        self.heads = feed_forward(inputs, settings.width, len(KINDS), settings.dropout)
        self.cosine_weight = nn.Parameter(torch.ones(len(KINDS)))

    def forward(self, discourse: Discourse, examples: Sequence[Example]) -> Tensor:
        """A logit for each pair, example after example."""
        collection = discourse.collection
        mentions, places = self._mention_vectors(discourse, examples)
        one, other = self.standardise(mentions.float())[places.T]
        pairs = [
            [collection.mentions[m] for m in pair] for example in examples for pair in example.pairs
        ]
        facts = [
            (KINDS.index(a.kind), a.sentence == b.sentence, a.document == b.document)
            for a, b in pairs
        ]
        kind, same_sentence, same_document = torch.tensor(facts, device=device()).T
        tree = one[:, :0]
        if self.tree:
            tree = self.tree(discourse.units, [_query(discourse, example) for example in examples])
        if not self.symmetric:
            logits = self.heads(torch.cat([one, other, one * other, tree], dim=1))
            return logits.gather(1, kind[:, None])[:, 0].float()

        cosine = torch.cosine_similarity(one, other)
        # The sum tells what the mentions are, which invites learning the training topics by heart.
        local = [
            nn.functional.dropout(one + other, 0.3, self.training) / 4,
            one * other / 2,
            (one - other).abs() / 2,
            5 * torch.stack([cosine, same_sentence, same_document], dim=1),
        ]
        logits = self.heads(torch.cat([*local, tree], dim=1)) + 8 * self.cosine_weight * (
            cosine[:, None] - 0.4
        )
        return logits.gather(1, kind[:, None])[:, 0].float()

    def lengths(self, discourse: Discourse, examples: Sequence[Example]) -> list[int]:
        """The tokens that the encoder rewrites, by which examples are batched."""
        return [self.trunk.length(discourse.collection, e.text) for e in examples]

    @torch.no_grad()
    def score(self, discourse: Discourse, examples: Sequence[Example], logits: np.ndarray) -> None:
        """Fill in the examples' rows of `logits`."""
        for batch in progress(
            length_batches(self.lengths(discourse, examples)), "Reading sentence pairs"
        ):
            chosen = [examples[index] for index in batch]
            with mixed_precision():
                logits[np.concatenate([example.rows for example in chosen])] = (
                    self(discourse, chosen).cpu().numpy()
                )

    @torch.no_grad()
    def calibrate(self, discourse: Discourse, examples: Sequence[Example]) -> None:
        self.to(device()).eval()
        self.standardise.fit(
            torch.cat([self._mention_vectors(discourse, [example])[0] for example in examples])
        )
        if self.tree:
            self.tree.standardise.fit(
                torch.cat([discourse.units.vectors(example.parsed)[:, 0] for example in examples])
            )

    def _mention_vectors(
        self, discourse: Discourse, examples: Sequence[Example]
    ) -> tuple[Tensor, Tensor]:
        """[mentions, width], and each pair's two rows of it, in the order of its text."""
        readings, places, count = [], [], 0
        for example in examples:
            mentions, rows = np.unique(example.pairs, return_inverse=True)
            readings.append(
                Reading(example.text, [discourse.collection.mentions[m] for m in mentions])
            )
            places.append(count + (rows if example.text[0] <= example.text[-1] else rows[:, ::-1]))
            count += len(mentions)
        vectors = self.trunk(discourse.collection, discourse.vectors, readings)
        return vectors, torch.from_numpy(np.concatenate(places)).to(device())


def _query(discourse: Discourse, example: Example) -> Query:
    edu_of = {}
    for number in np.unique(example.pairs):
        mention = discourse.collection.mentions[number]
        edu_of[number] = discourse.units.find(example.parsed, mention.sentence, mention.words.start)
    pairs = [(min(edu_of[a], edu_of[b]), max(edu_of[a], edu_of[b])) for a, b in example.pairs]
    return example.parsed, discourse.trees[example.parsed], pairs


class Resolvers:
    """Those saved in a folder: one for both kinds, or one for each."""

    def __init__(
        self,
        folder: Path,
        settings: ResolverSettings,
        cached: EncoderSettings | None = None,
        width: int = 0,
    ) -> None:
        self._by_kinds = {}
        for name, kinds in kind_groups(settings).items():
            path = folder / f"{name}.safetensors"
            resolver = load_weights(Resolver(settings, cached, width), path)
            trunk = resolver.trunk
            trunk.encoder.merge_adapters()
            in_int8 = settings.int8 and device().type == "cpu" and trunk.encoder.splittable
            if in_int8 and isinstance(trunk, WholeEncoder):
                trunk.use_int8(path)
            self._by_kinds[kinds] = resolver

    def read(self, discourse: Discourse, candidates: pd.DataFrame) -> pd.DataFrame:
        """The candidates with their new logits. A batch stays in its block, as bfloat16's rounding
        would otherwise make a score depend on the rest of the collection."""
        logits = np.zeros(len(candidates), np.float32)
        for rows in progress(candidates.groupby("block").indices.values(), "Reading blocks"):
            scores = logits[rows]
            for kinds, resolver in self._by_kinds.items():
                resolver.score(discourse, make_examples(candidates.iloc[rows], kinds), scores)
            logits[rows] = scores
        return candidates.assign(logit=logits)
