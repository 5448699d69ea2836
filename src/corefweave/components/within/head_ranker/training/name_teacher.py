"""Marking the names in training texts with a pretrained tagger of CoNLL 2003's four types."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby

import numpy as np
import torch

from corefweave.documents import Document
from corefweave.encoders.torch_backend import Encoder
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import encoder_precision, length_batches, pad
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection
from corefweave.text.names import Words

TYPES = {"PER": "person", "ORG": "organization", "LOC": "place", "MISC": None}
LEAST_CHANCE = 0.8  # of a type; below it, only the name's bounds are taught


class NameTeacher:
    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name, head="AutoModelForTokenClassification")
        config = self._encoder.model.config
        self._tags = [config.id2label[number] for number in range(config.num_labels)]
        self._is_of_type = np.array([[tag[2:] == kind for kind in TYPES] for tag in self._tags])
        if not self._is_of_type.any(0).all():
            raise CorefweaveError(
                f"name_teacher.model must tag {', '.join(TYPES)}, and {name} does not."
            )

    def with_names(self, documents: Sequence[Document]) -> Iterator[Document]:
        """Each gets the key `names`: a start, an end and a type, if that is clear, for each."""
        collection = Collection(documents)
        sentences = {s.words for s in collection.sentences if _may_have_names(s.words, collection)}
        chances = self._chances(sorted(sentences))
        for document, numbers in zip(
            collection.documents, collection.document_sentences, strict=True
        ):
            spans, votes = defaultdict(list), defaultdict(list)
            for sentence in (collection.sentences[n] for n in numbers):
                words, of_words = sentence.words, chances.get(sentence.words, ())
                likeliest = [self._tags[row.argmax()][2:] for row in of_words]
                for first, stop in name_ranges(words, likeliest) if likeliest else ():
                    spans[words[first:stop]].append(
                        (sentence.offsets[first], sentence.ends[stop - 1])
                    )
                    votes[words[first:stop]].append(of_words[first] @ self._is_of_type)
            types = _voted_types(votes)
            names = [(*span, types[name]) for name, found in spans.items() for span in found]
            yield document.model_copy(update={"names": sorted(names)})

    @torch.no_grad()
    def _chances(self, sentences: Sequence[Words]) -> dict[Words, np.ndarray]:
        """[words, tags] for each sentence that fits the encoder."""
        tokenized = self._encoder.tokenize([[words] for words in sentences])
        fitting = [n for n, t in enumerate(tokenized) if len(t.ids) <= self._encoder.max_tokens]
        chances = {}
        batches = length_batches([len(tokenized[n].ids) for n in fitting])
        for batch in progress(batches, "Marking names"):
            numbers = [fitting[n] for n in batch]
            ids, mask = pad([tokenized[n].ids for n in numbers])
            with encoder_precision():
                logits = self._encoder.model(ids, attention_mask=mask.long()).logits
            for number, row in zip(numbers, logits.float().softmax(2).cpu(), strict=True):
                chances[sentences[number]] = row[tokenized[number].words[:, 0]].numpy()
        return chances


def name_ranges(words: Words, types: Sequence[str]) -> list[tuple[int, int]]:
    """From each word's type, or "". A hyphen does not end a person's name. Names of two types
    that touch are left out, since the tagger has most often cut one name in two."""
    is_joint = [
        word == "-" and before == after == "PER"
        for word, before, after in zip(words, ["", *types], [*types[1:], ""], strict=False)
    ]
    types = ["PER" if joins else kind for joins, kind in zip(is_joint, types, strict=True)]
    ranges = []
    for is_name, run in groupby(range(len(words)), lambda place: bool(types[place])):
        inside = list(dropwhile(lambda place: not words[place][0].isalnum(), run))
        has_capital = any(words[place][0].isupper() for place in inside)
        if is_name and has_capital and len({types[place] for place in inside}) == 1:
            first, stop = inside[0], inside[-1] + 1
            ranges.append((first, _trimmed(words, first, stop, types[first] == "PER")))
    return ranges


def _trimmed(words: Words, first: int, stop: int, is_person: bool) -> int:
    """Without a last mark, or the end of "London-based". "Do-yun" is whole."""
    while not words[stop - 1][0].isalnum() or (words[stop - 1].islower() and not is_person):
        stop -= 1
    is_initial = stop - first > 1 and words[stop - 2] == "." and len(words[stop - 1]) == 1
    return stop + (is_initial and words[stop : stop + 1] == (".",))


def _may_have_names(words: Words, collection: Collection) -> bool:
    return any(word[0].isupper() and collection.language.is_content(word) for word in words)


def _voted_types(votes: dict[Words, list[np.ndarray]]) -> dict[Words, str | None]:
    """All of a wording's uses in a document vote. A part of a person's name is a person's."""
    means = {name: np.mean(chances, axis=0) for name, chances in votes.items()}
    types = {
        name: list(TYPES.values())[mean.argmax()] if mean.max() > LEAST_CHANCE else None
        for name, mean in means.items()
    }
    parts = {word for name in types if name[1:] and types[name] == "person" for word in name}
    return types | {name: "person" for name in types if name[0] in parts and not name[1:]}
