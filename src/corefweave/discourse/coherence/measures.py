"""How alike sentences are, by the measures that the paper sets beside its coherence model.

Each gives [sentences, sentences].
"""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from torch.nn.functional import normalize

from corefweave.encoders.vectors import Vectors
from corefweave.text.collection import Collection

LDA_TOPICS = 10


def bertscore(vectors: Vectors, chosen: Sequence[int]) -> np.ndarray:
    """F1 after Zhang et al. 2020, on the highest cached layer, without IDF or rescaling."""
    tokens = [normalize(vectors[sentence].tokens[1:-1, -1].float()) for sentence in chosen]
    every, sizes = torch.cat(tokens), torch.tensor([len(rows) for rows in tokens])
    matches = torch.stack(
        [(every @ rows.T).amax(1) for rows in tokens], dim=1
    )  # [tokens, sentences]
    recall = torch.segment_reduce(matches, "mean", lengths=sizes)
    return (2 * recall * recall.T / (recall + recall.T)).numpy()


def sentence_cosines(vectors: Vectors, chosen: list[int]) -> np.ndarray:
    """Sentence-BERT's similarity, if the encoder is one and its last layer is cached."""
    return cosine_similarity(vectors.sentence_means[chosen].numpy())


def topic_cosines(collection: Collection, chosen: Sequence[int]) -> np.ndarray:
    """Between the sentences' mixtures of LDA topics, which are learnt from them alone."""
    # The empty term keeps a block without content words from having no vocabulary.
    bags = [
        ["", *collection.language.content_lemmas(collection.sentences[s].words)] for s in chosen
    ]
    counts = CountVectorizer(analyzer=list).fit_transform(bags)
    mixtures = LatentDirichletAllocation(LDA_TOPICS, random_state=0).fit_transform(counts)
    return cosine_similarity(mixtures).astype(np.float32)


def rouge_l(collection: Collection, chosen: Sequence[int]) -> np.ndarray:
    """F1 of the longest common subsequence of lower-cased words (Lin 2004)."""
    texts = [[w.lower() for w in collection.sentences[s].words if w[0].isalnum()] for s in chosen]
    return np.array(
        [[2 * _common_length(a, b) / max(len(a) + len(b), 1) for b in texts] for a in texts]
    )


def _common_length(one: Sequence[str], other: Sequence[str]) -> int:
    lengths, words = np.zeros(len(other) + 1, int), np.array(other, dtype=str)
    for word in one:
        lengths[1:] = np.maximum.accumulate(np.maximum(lengths[1:], lengths[:-1] + (words == word)))
    return int(lengths[-1])
