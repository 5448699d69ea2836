"""Chains with readable labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from corefweave.components.state import State
from corefweave.documents import Kind
from corefweave.text.collection import Collection, MentionSpan

LONGEST_LABEL = 80


@dataclass(frozen=True, slots=True)
class ChainMention:
    """`text` is `start:end` of the text of the document with the id `document`."""

    document: str
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Chain:
    """Mentions of one event or entity. `confidence` is the mean score of the links between them."""

    id: str
    kind: Kind
    label: str
    mentions: tuple[ChainMention, ...]
    documents: tuple[str, ...]
    confidence: float | None
    first_date: date | None
    last_date: date | None


def make_chains(
    state: State, names: Sequence[str], order: Sequence[int], dates: Mapping[str, date]
) -> list[Chain]:
    """Those that span most documents come first. `order` is that of the mentions in a listing."""
    collection, links = state.collection, state.links
    members: dict[str, list[int]] = {}
    for mention in order:
        members.setdefault(names[mention], []).append(mention)
    confidences = links.score.groupby([names[m] for m in links["first"]]).mean().to_dict()
    mentions = [_mention(collection, mention) for mention in collection.mentions]
    wordings = {
        name: _wording(collection, numbers, [mentions[mention].text for mention in numbers])
        for name, numbers in members.items()
    }

    chains = []
    for name, numbers in members.items():
        kind, label = collection.mentions[numbers[0]].kind, wordings[name]
        if kind == "event" and (company := _company(collection, numbers, names, wordings)):
            label += f" ({', '.join(company)})"
        documents = tuple(dict.fromkeys(mentions[mention].document for mention in numbers))
        days = [dates[document] for document in documents if document in dates]
        listed = tuple(mentions[number] for number in numbers)
        confidence = round(confidences[name], 2) if name in confidences else None
        first, last = min(days, default=None), max(days, default=None)
        chains.append(Chain(name, kind, label, listed, documents, confidence, first, last))
    return sorted(chains, key=lambda chain: (-len(chain.documents), -len(chain.mentions), chain.id))


def _mention(collection: Collection, mention: MentionSpan) -> ChainMention:
    document = collection.documents[mention.document]
    return ChainMention(document.id, *mention.span, document.text[slice(*mention.span)])


def _wording(collection: Collection, mentions: Sequence[int], texts: Sequence[str]) -> str:
    """The commonest wording, where a name beats a noun, and a noun beats a pronoun."""
    merits: dict[str, float] = defaultdict(float)
    language = collection.language
    for mention, text in zip(map(collection.mentions.__getitem__, mentions), texts, strict=True):
        words = collection.mention_words(mention)
        content = [w for w in words if language.is_content(w) and not language.is_pronoun(w)]
        merit = 1.0 if content else 1e-6
        if mention.kind == "entity":
            # At a sentence's start, a capital shows nothing.
            capitals = sum(word[0].isupper() for word in content) - (mention.words.start == 0) / 2
            merit *= 4 ** min(max(capitals, 0), 2) / max(len(words) - 3, 1)
        merits[" ".join(text.split())] += merit
    best = min(merits, key=lambda text: (-merits[text], text))
    return best if len(best) <= LONGEST_LABEL else best[: LONGEST_LABEL - 1] + "…"


def _company(
    collection: Collection,
    mentions: Sequence[int],
    names: Sequence[str],
    wordings: Mapping[str, str],
) -> list[str]:
    """The two entities that stand nearest to an event, which tell one "attack" from another."""
    nearness: dict[str, float] = defaultdict(float)
    for mention in map(collection.mentions.__getitem__, mentions):
        for number in collection.sentence_mentions[mention.sentence]:
            other, wording = collection.mentions[number], wordings[names[number]]
            if other.kind == "entity" and collection.language.is_content(wording):
                nearness[wording] += 1 / (2 + abs(other.words.start - mention.words.start))
    return sorted(nearness, key=lambda text: (-nearness[text], text))[:2]
