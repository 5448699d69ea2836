"""Which pairs the resolver reads, in what text, and how its verdict joins the cheap score."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from corefweave.components.linking.table import join_pairs
from corefweave.components.mentions.detector import Detector
from corefweave.config import CandidateSettings
from corefweave.discourse.coherence.choices import Bridger
from corefweave.documents import KINDS, Kind
from corefweave.encoders.vectors import Vectors
from corefweave.storage.progress import progress
from corefweave.text.collection import Block, Collection, Sentence

# The mentions that make a sentence dense, as in the paper's -enden and -evden.
DENSE = {"entity_dense": ("entity", 4), "event_dense": ("event", 3)}


def select_candidates(
    collection: Collection, pairs: pd.DataFrame, settings: CandidateSettings
) -> pd.DataFrame:
    """Each mention names its most doubtful pairs. Their sentence pairs are read, and with them
    every other pair that they hold, since those come free.

    Adds the columns `early` and `late`, the two sentences, and `asked`: whether the pair was named.
    """
    mentions, ends = np.unique(pairs[["first", "second"]].to_numpy(), return_inverse=True)
    early, late = np.array([collection.mentions[m].sentence for m in mentions], int)[ends].T
    pairs = pairs.assign(early=early, late=late, asked=True)
    if settings.filter != "scorer":
        return pairs
    doubt = pd.Series(expit(-np.abs(pairs.logit.to_numpy())))
    named = pd.concat(
        pd.DataFrame({"mention": pairs[end].to_numpy(), "doubt": doubt})[doubt >= settings.floor]
        for end in ("first", "second")
    )
    chosen = (
        named.sort_values("doubt", ascending=False, kind="stable")
        .groupby("mention")
        .head(settings.per_mention)
    )
    sentence_pairs = (pairs.early * len(collection.sentences) + pairs.late).to_numpy()
    pairs = pairs.assign(asked=np.isin(np.arange(len(pairs)), chosen.index))
    return pairs[np.isin(sentence_pairs, sentence_pairs[chosen.index])]


def add_texts(bridger: Bridger, blocks: Sequence[Block], candidates: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `text`, which the encoder reads, and `parsed`, which the tree covers.

    Across documents both are the bridged text. Within one, the tree is the document's, and the
    encoder sees the two sentences and what comes just before the later one.
    """
    rows_of = candidates.groupby("block").indices
    return join_pairs(
        _with_texts(bridger, wanted, candidates.iloc[rows_of[wanted.number]])
        for wanted in progress([block for block in blocks if block.number in rows_of], "Bridging")
    )


def _with_texts(bridger: Bridger, block: Block, candidates: pd.DataFrame) -> pd.DataFrame:
    collection, settings = bridger.collection, bridger.settings
    documents: dict[int, list[int]] = {}
    for sentence in block.sentences:
        documents.setdefault(collection.sentences[sentence].document, []).append(sentence)
    whole = {sentence: text for text in map(tuple, documents.values()) for sentence in text}

    sizes = candidates.kind.map({kind: getattr(settings, kind) for kind in KINDS})
    if settings.shared:
        ends = [candidates.early, candidates.late]
        sizes = sizes.where(candidates.asked, 0).groupby(ends).transform("max")
    keys = list(zip(sizes, candidates.early, candidates.late, strict=True))
    texts = {}
    across: dict[int, list[tuple[int, int]]] = {}
    for size, early, late in dict.fromkeys(keys):
        if whole[early] is whole[late]:
            window = range(max(early + 1, late - settings.window), late + 1)
            texts[size, early, late] = (early, *window), whole[early]
        else:
            across.setdefault(size, []).append((early, late))
    texts |= {key: (text, text) for key, text in bridger.texts(block, across).items()}
    return candidates.assign(
        text=[texts[key][0] for key in keys], parsed=[texts[key][1] for key in keys]
    )


def blend(pairs: pd.DataFrame, read: pd.DataFrame, weights: Mapping[Kind, float]) -> pd.DataFrame:
    """Move the logits of the pairs that the resolver has `read` towards its own, by kind."""
    keys = ["block", "first", "second"]
    verdicts = pairs[keys].merge(read[[*keys, "logit"]], how="left", on=keys).logit.to_numpy()
    cheap, weight = pairs.logit.to_numpy(), pairs.kind.map(weights).to_numpy(np.float32)
    return pairs.assign(
        logit=np.where(np.isnan(verdicts), cheap, cheap + weight * (verdicts - cheap))
    )


def dense_sentences(
    detector: Detector, without: str, collection: Collection, fast: Vectors
) -> set[int]:
    """Those that `bridges.without` bars. Mentions are detected, as few sentences have gold ones."""
    kind, least = DENSE[without]
    numbers = range(len(collection.sentences))
    found = detector.detect(collection, fast, numbers)

    def count(sentence: Sentence) -> int:
        start, end = sentence.offsets[0], sentence.ends[-1]
        return sum(m.kind == kind and start <= m.start < end for m in found[sentence.document])

    return {number for number in numbers if count(collection.sentences[number]) >= least}
