"""Joining chains across the blocks of a subtopic, by profiles that sum their mentions."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from corefweave.components.agglomeration import Link, Rows, agglomerate, membership, products
from corefweave.components.pairs.contexts import MentionContext
from corefweave.config import TrainingSettings
from corefweave.documents import KINDS, Kind
from corefweave.encoders.vectors import Vectors
from corefweave.nn.devices import device
from corefweave.nn.layers import span_means
from corefweave.nn.parallel import in_parallel
from corefweave.nn.training import Run, fit, shuffled_batches
from corefweave.text.collection import Block, Collection
from corefweave.text.tfidf import tfidf

NEIGHBOURHOOD = 600  # chains that are compared with each other at once
MENTIONS_PER_PASS = 2000
FEATURES = 13
PIECES = (2, 3, 5)  # to make examples, each training block is dealt into this many


class Joiner(nn.Module):
    """A logistic regression for each kind."""

    def __init__(self) -> None:
        super().__init__()
        self.logits = nn.Linear(FEATURES, len(KINDS))

    def similarity(self, profiles: Sequence[Rows], kind: Kind) -> np.ndarray:
        *own, blocks = profiles
        row = KINDS.index(kind)
        weights, bias = self.logits.weight[row].tolist(), self.logits.bias[row].item()
        logits = torch.full((blocks.shape[0], blocks.shape[0]), bias)
        for weight, table in zip(weights, _features(own), strict=True):
            logits.add_(table, alpha=weight)
        # Chains that met in a block were kept apart there, by a scorer that saw more.
        met = products((blocks > 0).astype(np.float32))
        either = np.minimum.outer(met.diagonal(), met.diagonal()).clip(min=1)
        return logits.sigmoid().numpy() * (1 - met / either)

    def join(
        self,
        collection: Collection,
        vectors: Vectors,
        subtopics: Sequence[int],
        block_of: np.ndarray,
        chain_of: np.ndarray,
        threshold: float,
    ) -> list[Link]:
        """Links between mentions. `block_of` and `chain_of` have a number for each mention."""
        places = pd.DataFrame(
            [(subtopics[mention.document], mention.kind) for mention in collection.mentions],
            columns=["subtopic", "kind"],
        )

        def join_group(group: tuple[Kind, np.ndarray]) -> list[Link]:
            kind, mentions = group
            _, firsts, chains = np.unique(chain_of[mentions], True, True)
            blocks = membership(chains) @ membership(pd.factorize(block_of[mentions])[0]).T
            merges = agglomerate(
                [*_profiles(collection, vectors, mentions, chains), blocks],
                lambda profiles: self.similarity(profiles, kind),
                threshold,
                NEIGHBOURHOOD,
            )
            return [(mentions[firsts[a]], mentions[firsts[b]], score) for a, b, score in merges]

        groups = [
            (kind, mentions)
            for (_, kind), mentions in places.groupby(["subtopic", "kind"]).indices.items()
            if len(set(block_of[mentions])) > 1
        ]
        return [link for own in in_parallel(join_group, groups, "Joining blocks") for link in own]


def _profiles(
    collection: Collection, vectors: Vectors, members: np.ndarray, chains: np.ndarray
) -> list[Rows]:
    """For each chain, sums over its mentions: two vectors, five bags of words and a count."""
    sums = torch.zeros(chains.max() + 1, 2, vectors.width)
    bags: list[list[tuple[str, ...]]] = [[] for _ in range(5)]
    for start in range(0, len(members), MENTIONS_PER_PASS):
        part = slice(start, start + MENTIONS_PER_PASS)
        mentions = [
            MentionContext(collection, collection.mentions[mention]) for mention in members[part]
        ]
        sums.index_add_(0, torch.from_numpy(chains[part]), _mention_vectors(mentions, vectors))
        for m in mentions:
            names = m.names_at(m.before + m.after)
            terms = (
                [m.head],
                m.lemmas,
                collection.language.name_lemmas(m.words),
                m.lemmas_at(m.near),
                names,
            )
            for bag, own in zip(bags, terms, strict=True):
                bag.append(tuple(own))
    counts = np.bincount(chains).astype(np.float32)[:, None]
    sums.addcmul_(torch.from_numpy(counts)[..., None], sums.sum(0) / len(members), value=-1)
    tables = [sparse.csr_array(membership(chains) @ tfidf(bag)) for bag in bags]
    return [sums[:, 0].numpy(), sums[:, 1].numpy(), *tables, counts]


def _mention_vectors(mentions: Sequence[MentionContext], vectors: Vectors) -> Tensor:
    """[mentions, 2, width]: the mention at a low layer, which shows its words, and its sentence."""
    states = {number: vectors[number] for number in {m.mention.sentence for m in mentions}}
    sizes = [len(own.tokens) for own in states.values()]
    starts = dict(zip(states, np.cumsum([0, *sizes]).tolist(), strict=False))
    spans = torch.tensor([states[m.mention.sentence].token_span(m.mention.words) for m in mentions])
    spans += torch.tensor([starts[m.mention.sentence] for m in mentions])[:, None]
    layer = len(vectors.settings.layers) // 2
    tokens = torch.cat([own.tokens[:, layer] for own in states.values()]).float()
    context = vectors.sentence_means[[m.mention.sentence for m in mentions]]
    return torch.stack([span_means(tokens, spans), context], dim=1)


def _features(profiles: Sequence[Rows]) -> Iterator[Tensor]:
    *tables, counts = profiles
    cosines = [torch.from_numpy(products(normalize(table))).float() for table in tables]
    mention, sentence, head, _, _, near, _ = cosines
    sizes = torch.from_numpy(counts).log1p().clamp(max=3)
    smaller = torch.minimum(sizes, sizes.T)
    yield from cosines
    yield from (mention * sentence, mention * near, head * sentence, mention * smaller, smaller)
    yield torch.maximum(sizes, sizes.T)


def train_joiner(
    collection: Collection,
    vectors: Vectors,
    blocks: Sequence[Block],
    settings: TrainingSettings,
    run: Run,
) -> Joiner:
    examples = zip(*_examples(collection, vectors, blocks, run.seed), strict=True)
    features, linked, kinds = (torch.cat(own).to(device()) for own in examples)
    torch.manual_seed(run.seed)
    joiner = Joiner()

    def loss(rows: np.ndarray) -> Tensor:
        logits = joiner.logits(features[rows]).gather(1, kinds[rows, None])[:, 0].float()
        return nn.functional.binary_cross_entropy_with_logits(logits, linked[rows])

    fit(
        joiner,
        lambda rng: shuffled_batches(len(linked), settings.batch_size, rng),
        loss,
        settings,
        run,
        name="joiner",
    )
    return joiner


def _examples(
    collection: Collection, vectors: Vectors, blocks: Sequence[Block], seed: int
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Gold chains, torn by dealing a block's documents into pieces."""
    rng = np.random.default_rng(seed)
    gold = pd.factorize(np.array(collection.gold_chains(), dtype=object))[0]
    for block, kind, count in ((b, k, n) for b in blocks for k in KINDS for n in PIECES):
        mentions = np.array(
            [mention for mention in block.mentions if collection.mentions[mention].kind == kind]
        )
        if not len(mentions):
            continue
        documents = pd.factorize(
            np.array([collection.mentions[mention].document for mention in mentions])
        )[0]
        pieces = rng.permutation(documents.max() + 1)[documents] % count
        torn, chains = np.unique(gold[mentions] * count + pieces, return_inverse=True)
        first, second = np.nonzero((torn % count)[:, None] < torn % count)
        tables = _features(_profiles(collection, vectors, mentions, chains))
        yield (
            torch.stack([table[first, second] for table in tables], dim=1),
            torch.from_numpy(torn[first] // count == torn[second] // count).float(),
            torch.full((len(first),), KINDS.index(kind)),
        )
