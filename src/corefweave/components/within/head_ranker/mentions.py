"""From the head words that the ranker marks, or a document's own mentions, to described spans."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from corefweave.components.entities import Traits
from corefweave.components.within.head_ranker.document_words import DocumentWords, Given
from corefweave.components.within.head_ranker.labels import POINTERS, TAGS
from corefweave.components.within.head_ranker.reading import ENTITY, LEAST_HEAD_LOGIT, Reading
from corefweave.documents import KINDS, Kind, Span
from corefweave.text.names import Name

LEAST_LOGITS = {"entity": 0.0, "event": 0.0}


class Found(NamedTuple):
    span: Span
    kind: Kind
    row: int  # of its head in the reading
    sentence: int  # in its document
    traits: Traits


class _Head(NamedTuple):
    row: int
    word: int
    says: dict[str, Any]  # its tags, and the words that it points to


def find_mentions(
    text: DocumentWords, reading: Reading, is_raw: bool, with_events: bool
) -> list[Found]:
    """In the order of their heads. A document that is not raw keeps its own mentions, and the
    entities that are found besides are hidden: they only help to link those."""
    heads = [
        _Head(
            row,
            word,
            {tag: classes[n] for (tag, classes), n in zip(TAGS.items(), tags, strict=True)}
            | dict(zip(POINTERS, pointers, strict=True))
            | {"is_nominal": reading.logits[row, ENTITY] > LEAST_HEAD_LOGIT},
        )
        for row, (word, tags, pointers) in enumerate(
            zip(
                *(part.tolist() for part in (reading.words, reading.tags, reading.pointers)),
                strict=True,
            )
        )
    ]

    def likely(kind: Kind) -> list[_Head]:
        logits = reading.logits[:, KINDS.index(kind)].tolist()
        fit = [
            h
            for h in heads
            if logits[h.row] > LEAST_LOGITS[kind] and text.words[h.word][0].isalnum()
        ]
        return sorted(fit, key=lambda head: -logits[head.row])

    def describe(head: _Head, kind: Kind, span: Span, core: tuple[int, int], hidden: bool) -> Found:
        traits = _traits(text, head, kind, core, hidden)
        return Found(span, kind, head.row, text.sentence_of[head.word], traits)

    entities = _entity_extents(text, likely("entity"))
    found = {
        (text.span(first, core[1]), "entity"): describe(
            head, "entity", text.span(first, core[1]), core, not is_raw
        )
        for head, first, core in entities
    }
    # ECB+ has few events with names, so the ranker may mark "the Tamarind War" only as an entity.
    named = [h for h, _, _ in entities if (h.says["type"], h.says["form"]) == ("event", "name")]
    for head, core in _triggers(text, likely("event") + named) if is_raw and with_events else ():
        found[text.span(*core), "event"] = describe(head, "event", text.span(*core), core, False)
    chosen = list(_given_heads(text, heads, entities))
    replaced = {head.row for given, head, _ in chosen if given.kind == "entity"}
    found = {key: mention for key, mention in found.items() if mention.row not in replaced}
    for given, head, core in chosen:
        found[given.span, given.kind] = describe(head, given.kind, given.span, core, False)
    return sorted(found.values(), key=lambda mention: (mention.row, mention.span, mention.kind))


_Extent = tuple[_Head, int, tuple[int, int]]  # with its phrase's first word, and its core


def _core(text: DocumentWords, head: _Head) -> tuple[int, int]:
    if text.words[head.word].lower() in text.language.pronouns and head.says["form"] != "name":
        return head.word, head.word
    last = head.says["core_end"]
    while last > head.word and not text.words[last][0].isalnum():
        last -= 1
    first, last = text.widened(head.says["core_start"], last)
    inside = [
        n for n in range(first, last + 1) if text.sentence_of[n] == text.sentence_of[head.word]
    ]
    return inside[0], inside[-1]


def _entity_extents(text: DocumentWords, heads: Sequence[_Head]) -> list[_Extent]:
    """Phrases may nest, but never cross, and a name has no other mention inside it."""
    cores = {head.row: _core(text, head) for head in heads}
    kept: list[_Extent] = []
    covering: dict[int, list[_Extent]] = {}
    for head in sorted(heads, key=lambda head: cores[head.row][0] - cores[head.row][1]):
        core = cores[head.row]
        if any(
            first <= head.word <= last and other.says["form"] != "coordination"
            for other, _, (first, last) in covering.get(head.word, ())
        ):
            continue
        is_pronoun = core[0] == core[1] and text.words[head.word].lower() in text.language.pronouns
        phrase = core[0] if is_pronoun else min(head.says["start"], core[0])
        phrase = max(
            text.widened(phrase, phrase)[0],
            bisect_left(text.sentence_of, text.sentence_of[head.word]),
        )
        for first, kept_core in (
            (phrase, core),
            (core[0], core),
            (head.word, (head.word, head.word)),
        ):
            first = min(kept_core[0], first) if not is_pronoun else core[0]
            others = [
                (o[1], o[2][1]) for end in (first, kept_core[1]) for o in covering.get(end, ())
            ]
            if not any(_cross((first, kept_core[1]), other) for other in others):
                kept.append((head, first, kept_core))
                for word in range(first, kept_core[1] + 1):
                    covering.setdefault(word, []).append(kept[-1])
                break
    return kept


def _cross(one: tuple[int, int], other: tuple[int, int]) -> bool:
    (a, b), (c, d) = sorted((one, other))
    return one == other or a < c <= b < d


def _triggers(
    text: DocumentWords, heads: Sequence[_Head]
) -> Iterator[tuple[_Head, tuple[int, int]]]:
    """Of two that overlap, the likelier stays."""
    taken = {word for given in text.given if given.kind == "event" for word in given.words}
    for head in heads:
        words = range(head.says["trigger_start"], head.says["trigger_end"] + 1)
        if taken.isdisjoint(words) and not text.language.is_pronoun(text.words[head.word]):
            taken.update(words)
            yield head, (words[0], words[-1])


def _given_heads(
    text: DocumentWords, heads: Sequence[_Head], entities: Sequence[_Extent]
) -> Iterator[tuple[Given, _Head, tuple[int, int]]]:
    """A given entity, be it a head or a whole phrase, stands for the one that the ranker found
    there, unless another given one has a better claim."""
    at_word = {head.word: head for head in heads}
    by_core = {
        word: (head, core)
        for head, _, core in entities  # the longest cores come first, and so lose
        for word in (
            [head.word] if head.says["form"] == "coordination" else range(core[0], core[1] + 1)
        )
    }
    taken: set[int] = set()
    for given in sorted(
        text.given,
        key=lambda mention: (
            mention.head not in by_core or by_core[mention.head][0].word != mention.head,
            len(mention.words),
        ),
    ):
        head = at_word[given.head]
        if given.kind == "event":
            yield given, head, (given.words[0], given.words[-1])
            continue
        near = (by_core[word] for word in (given.head, *given.words[::-1]) if word in by_core)
        first, last = _core(text, head)
        alone = head, (max(first, given.words[0]), min(last, given.words[-1]))
        head, core = next((pair for pair in near if pair[0].row not in taken), alone)
        taken.add(head.row)
        yield given, head, core


def _traits(
    text: DocumentWords, head: _Head, kind: Kind, core: tuple[int, int], hidden: bool
) -> Traits:
    says, words = head.says, text.words[core[0] : core[1] + 1]
    form, plural, name = says["form"], says["plural"], Name(())
    pronoun = text.language.pronouns.get(words[0].lower()) if len(words) == 1 else None
    if pronoun and form == "name" and words[0].isupper() and len(words[0]) > 1:
        pronoun = None  # "US", "IT"
    if kind == "event":
        form, pronoun = "noun" if says["is_nominal"] else "verb", None
    elif pronoun:
        form, plural = "pronoun", plural if pronoun.plural is None else pronoun.plural
    elif form != "name" and text.language.is_content(text.words[head.word]):
        form = "noun"
    elif form == "name":
        before = text.words[min(says["start"], core[0]) : core[0]]
        if says["type"] == "place" and (place := text.language.demonyms.get(tuple(words))):
            words = place.split()
        name = text.language.read_name(before, words, says["type"] == "person" and not plural)
        form = "name" if name.words else "noun"
    is_person = pronoun is not None and pronoun.gender in ("masculine", "feminine")
    targets = {
        key: text.starts[says[key]] if says[key] != head.word else None
        for key in ("governor", "agent", "patient")
    }
    core_start, core_end = text.span(*core)
    return Traits(
        type=says["event_type"] if kind == "event" else "person" if is_person else says["type"],
        form=form,
        plural=plural,
        head=text.starts[head.word],
        core_start=core_start,
        core_end=core_end,
        name=name.words,
        is_titled=name.is_titled,
        is_acronym=name.is_acronym,
        gender=pronoun.gender if pronoun else name.gender,
        role=says["role"],
        mood=says["mood"],
        hidden=hidden,
        **targets,
    )
