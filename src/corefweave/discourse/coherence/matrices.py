"""The coherence of every ordered pair among a block's candidate sentences."""

import numpy as np
import torch

from corefweave.discourse.coherence.graph import CoherenceModel, Sentences
from corefweave.nn.devices import batch_tokens, device
from corefweave.text.collection import Block, Collection


def candidate_sentences(
    collection: Collection, sentences: Sentences, block: Block, pool: int
) -> list[int]:
    """The mention sentences, and the `pool` other distinct ones that are most like them."""
    ends = [sentence for sentence in block.sentences if collection.sentence_mentions[sentence]]
    distinct = {collection.sentences[s].words: s for s in (*reversed(block.sentences), *ends)}
    others = sorted(set(distinct.values()).difference(ends))
    likeness = similarity(sentences, ends + others)[: len(ends), len(ends) :].mean(0)
    return sorted(ends + [others[index] for index in np.argsort(-likeness, kind="stable")[:pool]])


@torch.no_grad()
def coherence_matrix(model: CoherenceModel, sentences: Sentences, chosen: list[int]) -> np.ndarray:
    """[sentences, sentences]: the coherence of the row followed by the column."""
    taken = sentences.take(chosen)
    projected = model.project(taken)
    rows = torch.arange(len(chosen), device=device())
    scores = [
        model(projected, taken.has_mention, orders)
        for orders in torch.cartesian_prod(rows, rows).split(batch_tokens())
    ]
    return torch.cat(scores).view(len(chosen), -1).cpu().numpy()


def similarity(sentences: Sentences, chosen: list[int]) -> np.ndarray:
    """Cosines around the group's mean; uncentred, RoBERTa finds all sentences alike."""
    vectors = sentences.vectors[chosen]
    unit = torch.nn.functional.normalize(vectors - vectors.mean(0))
    return (unit @ unit.T).cpu().numpy()
