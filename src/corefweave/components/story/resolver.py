"""The last step of `accurate`: the paper's resolver reads the doubtful pairs of events."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from corefweave.components.base import ModelFiles
from corefweave.components.resolver.cascade import select_candidates
from corefweave.components.resolver.network import Discourse, Resolvers
from corefweave.components.story.linker import OpenBlock
from corefweave.components.story.scorer import FirstRound
from corefweave.config import ResolverSettings, StoryResolverSettings
from corefweave.text.collection import Collection

WEIGHTS = "resolver.safetensors"


class StoryResolver:
    def __init__(self, folder: Path, files: ModelFiles) -> None:
        self._settings, resolver = resolver_settings(files)
        self.encoder, self._resolvers = str(resolver.whole_encoder), Resolvers(folder, resolver)

    def changes(self, block: OpenBlock) -> np.ndarray:
        """From each logit of a block's first round to the resolver's verdict; 0 if it is unread."""
        story, mentions, _, first = block
        changes = np.zeros_like(first.logits)
        pairs = doubtful_pairs(story.collection, mentions, first, self._settings)
        if len(pairs):
            read = self._resolvers.read(Discourse.of_text(story.collection), pairs)
            changes[pairs.index] = read.logit + (self._settings.cheap_share - 1) * pairs.logit
        return changes


def resolver_settings(files: ModelFiles) -> tuple[StoryResolverSettings, ResolverSettings]:
    """It has the encoder of `accurate`'s ranker, and is in int8 where that is."""
    settings = files.read("settings.story_resolver", StoryResolverSettings)
    encoder = files.read("settings.accurate_ranker.encoder", str)
    in_int8 = any("accurate" in files.description.get(k, ()) for k in ("int8", "int8_on_first_use"))
    return settings, settings.resolver(encoder, in_int8)


def doubtful_pairs(
    collection: Collection,
    mentions: Sequence[int],
    first: FirstRound,
    settings: StoryResolverSettings,
) -> pd.DataFrame:
    """Candidates for the resolver, indexed by their places in the first round. The sentence pairs
    that hold the most doubt are read, up to a number that grows as the block's text does."""
    if not len(first.logits):
        return pd.DataFrame()
    one, other = np.array([item.mention for item in first.items])[first.features.ends.T]
    pairs = pd.DataFrame({"first": one, "second": other, "logit": first.logits})
    pairs = select_candidates(collection, pairs, settings.candidates)
    texts = pairs.early * len(collection.sentences) + pairs.late
    doubts = (expit(-pairs.logit.abs()) * pairs.asked).groupby(texts).sum()
    most = ceil(settings.budget * len({collection.mentions[m].sentence for m in mentions}))
    return with_texts(pairs[texts.isin(doubts.nlargest(most).index)])


def with_texts(pairs: pd.DataFrame) -> pd.DataFrame:
    """The two sentences stand side by side: outside ECB+, a bridge between them does not help."""
    texts = [tuple(sorted({*ends})) for ends in zip(pairs.early, pairs.late, strict=True)]
    column = pd.Series(texts, pairs.index, object)
    return pairs.assign(block=0, kind="event", text=column, parsed=column)
