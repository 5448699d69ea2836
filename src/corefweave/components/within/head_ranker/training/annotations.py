"""From a corpus's mentions to an example's labels."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from corefweave.components.within.head_ranker.labels import POINTERS, TAGS, UNKNOWN
from corefweave.components.within.head_ranker.training.examples import COLUMNS, Example
from corefweave.components.within.head_ranker.training.name_labels import label_names
from corefweave.documents import KINDS
from corefweave.text.collection import Collection


def make_examples(collection: Collection, conventions: Sequence[str]) -> list[Example]:
    """A document names its `corpus`. Those in `conventions` get offsets of their own."""
    examples, origin = [], 0
    for number, document in enumerate(collection.documents):
        sentences = [collection.sentences[n] for n in collection.document_sentences[number]]
        starts = [start for sentence in sentences for start in sentence.offsets]
        corpus = getattr(document, "corpus", "")
        example = Example(
            [sentence.words for sentence in sentences],
            np.full((len(starts), len(COLUMNS)), UNKNOWN, np.int16),
            origin + np.arange(len(starts)),
            corpus,
            conventions.index(corpus) + 1 if corpus in conventions else 0,
        )
        _label_mentions(example, collection, number, starts)
        if hasattr(document, "names") or "entity" in getattr(document, "complete", ()):
            names = [
                (bisect_left(starts, start), bisect_left(starts, end), kind)
                for start, end, kind in getattr(document, "names", ())
            ]
            label_names(example, names, collection.language)
        examples.append(example)
        origin += len(starts)
    return examples


def _label_mentions(
    example: Example, collection: Collection, number: int, starts: Sequence[int]
) -> None:
    """A mention may give any key of TAGS, and its `head` and any key of POINTERS as offsets.

    A word is known not to be a head only inside the document's `annotated` spans, and only for
    the kinds that its key `complete` lists: by default, those that it has. Elsewhere no word is
    taught to be one either, or the ranker would learn that in such texts all words are.
    """
    document, language = collection.documents[number], collection.language
    words, labels = example.words, example.labels
    sentence_of = [n for n, sentence in enumerate(example.sentences) for _ in sentence]
    mentions = sorted(document.mentions or (), key=lambda m: m.start - m.end)  # the shortest wins
    complete = getattr(document, "complete", {mention.kind for mention in mentions})
    for kind in complete:
        labels[[document.is_annotated(start) for start in starts], KINDS.index(kind)] = 0

    # TNE labels all common nouns' phrases, but neither possessors nor the names inside a phrase.
    has_phrases = getattr(document, "base_phrases", False)
    if has_phrases:
        is_open = [
            not word.islower() or language.is_pronoun(word) or following == "'"
            for word, following in zip(words, [*words[1:], ""], strict=False)
        ]
        is_mark = [not word[0].isalnum() for word in words]
        labels[~np.array(is_open, bool) | is_mark, KINDS.index("entity")] = 0

    def word_at(offset: int) -> int:
        return max(bisect_right(starts, offset) - 1, 0)

    chains: dict[str | None, int] = {}
    for mention in mentions:
        keys, kind = dict(mention.model_extra or {}), KINDS.index(mention.kind)
        first, stop = word_at(mention.start), bisect_left(starts, mention.end)
        if "head" in keys:
            head, is_sure = word_at(keys["head"]), True
        else:
            head = first + language.phrase_head(words[first:stop])
            is_sure = head == stop - 1 and all(map(str.isalpha, words[first:stop]))
        if has_phrases and not is_sure:
            labels[first:stop, kind] = UNKNOWN
        elif has_phrases and head > first and words[head - 1].istitle() and words[head].istitle():
            labels[head - 1 : head + 1, kind] = 0, 1
        elif has_phrases or (mention.kind in complete and labels[head, kind] == 0):
            labels[head, kind] = 1
        if mention.kind == "entity":
            example.set(head, chain=chains.setdefault(mention.chain, len(chains)))
            keys["start"] = mention.start if is_sure and not keys.get("cropped") else None
        elif "event" in complete:
            keys |= {"trigger_start": mention.start, "trigger_end": mention.end - 1}
            keys["event_type"] = keys.pop("type", None)
        targets = {p: word_at(keys[p]) for p in POINTERS if keys.get(p) is not None}
        example.set(
            head,
            **{tag: keys.get(tag) for tag in TAGS},
            **{p: word for p, word in targets.items() if sentence_of[word] == sentence_of[head]},
        )
