"""One document as the ranker sees it, apart from the encoder's vectors."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from corefweave.discourse.analysis import Parsed
from corefweave.discourse.distances import Distances
from corefweave.errors import CorefweaveError
from corefweave.text.collection import Collection, Sentence
from corefweave.text.words import shape

TAG_BUCKETS = 2048  # tags are hashed, so a new language's need no vocabulary
STEM_LETTERS = 4


class EduTree(NamedTuple):
    edu_of: np.ndarray  # [words]
    distances: Distances


class Input(NamedTuple):
    document: int
    sentences: range
    tags: Tensor  # [words, most tags]: 0 is padding
    terms: Tensor  # [words, 2]: numbers for each word's lemma and stem; -1 for a mark
    spellings: Tensor  # [words, 128]: near for lemmas that share letter triples
    capitals: Tensor  # [words]
    sentence_of: Tensor  # [words]
    tree: EduTree | None  # for a ranker that reads distances


def make_input(
    collection: Collection, document: int, ner: str | None, parsed: Parsed | None
) -> Input:
    numbers = collection.document_sentences[document]
    sentences = [collection.sentences[number] for number in numbers]
    words = [word for sentence in sentences for word in sentence.words]
    lemmas = [collection.language.match_form(word) for word in words]
    counts, seen = Counter(lemmas), set()
    labels = []
    for word, lemma, place in zip(words, lemmas, _places(sentences, ner), strict=True):
        repeats = f"repeats {counts[lemma].bit_length()} {lemma in seen}"
        labels.append([*collection.language.tags(word), *place, f"shape {shape(word)}", repeats])
        seen.add(lemma)
    most = max(map(len, labels))
    tags = [[*map(_bucket, row), *[0] * (most - len(row))] for row in labels]

    forms = lemmas, [lemma[:STEM_LETTERS] for lemma in lemmas]
    terms = np.stack([pd.factorize(np.array(form, object))[0] for form in forms], axis=1)
    terms[[not word[0].isalnum() for word in words]] = -1
    return Input(
        document,
        numbers,
        torch.tensor(tags, dtype=torch.int32),
        torch.from_numpy(terms),
        torch.from_numpy(np.stack(list(map(_spelling, lemmas)))),
        torch.tensor([word[0].isupper() for word in words]),
        torch.repeat_interleave(torch.tensor([len(sentence.words) for sentence in sentences])),
        _edu_tree(collection, parsed) if parsed else None,
    )


def _edu_tree(collection: Collection, parsed: Parsed) -> EduTree:
    begins_edu = [
        word in parsed.segments[number]
        for number in collection.document_sentences[parsed.document]
        for word in range(len(collection.sentences[number].words))
    ]
    return EduTree(np.cumsum(begins_edu) - 1, Distances(parsed.tree))


def _places(sentences: Sequence[Sentence], ner: str | None) -> Iterable[list[str]]:
    """For each word, the tags that come from where it stands."""
    for sentence in sentences:
        names = _named_entities(ner, sentence.words) if ner else [""] * len(sentence.words)
        quotes = 0
        for index, (word, name) in enumerate(zip(sentence.words, names, strict=True)):
            quotes += word == '"'
            yield [f"at {min(sentence.position, 2)} {index == 0} {quotes % 2}", f"name {name}"]


def _named_entities(pipeline: str, words: Sequence[str]) -> list[str]:
    from spacy.tokens import Doc  # slow to import

    nlp = load_pipeline(pipeline)
    return [token.ent_iob_ + token.ent_type_ for token in nlp(Doc(nlp.vocab, list(words)))]


@cache
def load_pipeline(name: str) -> Any:
    import spacy  # slow to import

    try:
        return spacy.load(name)
    except OSError as error:
        raise CorefweaveError(
            f"ranker.ner names the spaCy pipeline {name!r}, which is not installed. "
            f"Run: python -m spacy download {name}"
        ) from error


@cache
def _bucket(tag: str) -> int:
    return 1 + zlib.crc32(tag.encode()) % (TAG_BUCKETS - 1)


@lru_cache(maxsize=1 << 18)
def _spelling(lemma: str) -> np.ndarray:
    """The sum of a fixed random code for each letter triple."""
    triples = (f" {lemma} "[start : start + 3].encode() for start in range(len(lemma)))
    codes = b"".join(hashlib.blake2b(triple, digest_size=16).digest() for triple in triples)
    signs = np.unpackbits(np.frombuffer(codes, np.uint8)).reshape(len(lemma), -1) * 2.0 - 1
    return (signs.sum(0) * lemma[0].isalnum()).astype(np.int8)
