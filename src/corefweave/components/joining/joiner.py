"""Joining chains across the blocks of a subtopic, by profiles that sum their mentions."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from corefweave.components.agglomeration import Link, Rows, agglomerate, membership, products
from corefweave.components.joining.blocks import Blocks
from corefweave.components.pairs.contexts import MentionContext
from corefweave.documents import KINDS, Kind
from corefweave.encoders.vectors import Vectors
from corefweave.nn.layers import span_means
from corefweave.nn.parallel import in_parallel
from corefweave.text.collection import Collection
from corefweave.text.tfidf import tfidf

NEIGHBOURHOOD = 600  # chains that are compared with each other at once
MENTIONS_PER_PASS = 2000
# Stored weights depend on this order. The first seven are cosines of the profiles' tables.
FEATURES = (
    *"mention sentence head lemmas names near context_names".split(),
    *"mention*sentence mention*near head*sentence mention*smaller smaller larger".split(),
)


class Joiner(nn.Module):
    """A logistic regression for each kind."""

    def __init__(self) -> None:
        super().__init__()
        self.logits = nn.Linear(len(FEATURES), len(KINDS))

    def similarity(self, profiles: Sequence[Rows], kind: Kind) -> np.ndarray:
        *tables, blocks = profiles
        row = KINDS.index(kind)
        weights, bias = self.logits.weight[row].tolist(), self.logits.bias[row].item()
        logits = torch.full((blocks.shape[0], blocks.shape[0]), bias)
        for weight, table in zip(weights, profile_features(tables), strict=True):
            logits.add_(table, alpha=weight)
        # Chains that met in a block were kept apart there, by a scorer that saw more.
        met = products((blocks > 0).astype(np.float32))
        either = np.minimum.outer(met.diagonal(), met.diagonal()).clip(min=1)
        return logits.sigmoid().numpy() * (1 - met / either)

    def join(
        self,
        collection: Collection,
        vectors: Vectors,
        stories: Sequence[Blocks],
        chain_of: np.ndarray,
        threshold: float,
    ) -> list[Link]:
        """Links between mentions. `chain_of` has a number for each mention."""
        block_of = np.zeros(len(chain_of), int)
        for number, block in enumerate(block for blocks in stories for block in blocks):
            block_of[np.asarray(block)] = number

        def join_group(group: tuple[Kind, np.ndarray]) -> list[Link]:
            kind, mentions = group
            _, firsts, chains = np.unique(chain_of[mentions], True, True)
            blocks = membership(chains) @ membership(pd.factorize(block_of[mentions])[0]).T
            profiles = [*chain_profiles(collection, vectors, mentions, chains), blocks]
            similarity = partial(self.similarity, kind=kind)
            merges = agglomerate(profiles, similarity, threshold, NEIGHBOURHOOD)
            return [(mentions[firsts[a]], mentions[firsts[b]], score) for a, b, score in merges]

        kinds = np.array([mention.kind for mention in collection.mentions])
        members = (np.sort(np.concatenate(blocks)) for blocks in stories)
        groups = [(kind, every[kinds[every] == kind]) for every in members for kind in KINDS]
        groups = [group for group in groups if len(set(block_of[group[1]])) > 1]
        joined = in_parallel(join_group, groups, "Joining blocks")
        return [link for links in joined for link in links]


def chain_profiles(
    collection: Collection, vectors: Vectors, members: np.ndarray, chains: np.ndarray
) -> list[Rows]:
    """For each chain, sums over its mentions: two vectors, five bags of words and a count."""
    sums = torch.zeros(chains.max() + 1, 2, vectors.width)
    bags: list[list[tuple[str, ...]]] = [[] for _ in range(5)]
    for start in range(0, len(members), MENTIONS_PER_PASS):
        part = slice(start, start + MENTIONS_PER_PASS)
        mentions = [MentionContext(collection, collection.mentions[m]) for m in members[part]]
        sums.index_add_(0, torch.from_numpy(chains[part]), _mention_vectors(mentions, vectors))
        for m in mentions:
            names = m.names_at(m.before + m.after)
            terms = [m.head], m.lemmas, m.name_lemmas(), m.lemmas_at(m.near), names
            for bag, words in zip(bags, terms, strict=True):
                bag.append(tuple(words))
    counts = np.bincount(chains).astype(np.float32)[:, None]
    sums.addcmul_(torch.from_numpy(counts)[..., None], sums.sum(0) / len(members), value=-1)
    tables = [sparse.csr_array(membership(chains) @ tfidf(bag)) for bag in bags]
    return [sums[:, 0].numpy(), sums[:, 1].numpy(), *tables, counts]


def _mention_vectors(mentions: Sequence[MentionContext], vectors: Vectors) -> Tensor:
    """[mentions, 2, width]: the mention at a low layer, which shows its words, and its sentence."""
    states = {number: vectors[number] for number in {m.place.sentence for m in mentions}}
    sizes = [len(state.tokens) for state in states.values()]
    starts = dict(zip(states, np.cumsum([0, *sizes]).tolist(), strict=False))
    spans = torch.tensor([states[m.place.sentence].token_span(m.place.words) for m in mentions])
    spans += torch.tensor([starts[m.place.sentence] for m in mentions])[:, None]
    layer = len(vectors.settings.layers) // 2
    tokens = torch.cat([state.tokens[:, layer] for state in states.values()]).float()
    context = vectors.sentence_means[[m.place.sentence for m in mentions]]
    return torch.stack([span_means(tokens, spans), context], dim=1)


def profile_features(profiles: Sequence[Rows]) -> Iterator[Tensor]:
    *tables, counts = profiles
    cosines = (torch.from_numpy(products(normalize(table))).float() for table in tables)
    sizes = torch.from_numpy(counts).log1p().clamp(max=3)
    named = dict(zip(FEATURES, cosines, strict=False))
    named |= {"smaller": torch.minimum(sizes, sizes.T), "larger": torch.maximum(sizes, sizes.T)}
    for first, _, second in (feature.partition("*") for feature in FEATURES):
        yield named[first] * named[second] if second else named[first]
