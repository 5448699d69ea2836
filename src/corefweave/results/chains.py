"""Chains with readable labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from corefweave.documents import Kind
from corefweave.links import Linked
from corefweave.text.collection import Collection, Site
from corefweave.text.lemmas import is_content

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
    linked: Linked, names: Sequence[str], order: Sequence[int], dates: Mapping[str, date]
) -> list[Chain]:
    """Those that span most documents come first. `order` has the sites as they are to be listed."""
    collection, links, _ = linked
    members: dict[str, list[int]] = {}
    for site in order:
        members.setdefault(names[site], []).append(site)
    confidences = links.score.groupby([names[site] for site in links["first"]]).mean().to_dict()
    mentions = [_mention(collection, site) for site in collection.sites]
    wordings = {
        name: _wording(collection, own, [mentions[site].text for site in own])
        for name, own in members.items()
    }

    chains = []
    for name, own in members.items():
        kind, label = collection.sites[own[0]].kind, wordings[name]
        if kind == "event" and (company := _company(collection, own, names, wordings)):
            label += f" ({', '.join(company)})"
        documents = tuple(dict.fromkeys(mentions[site].document for site in own))
        days = [dates[document] for document in documents if document in dates]
        chains.append(
            Chain(
                name,
                kind,
                label,
                tuple(mentions[site] for site in own),
                documents,
                round(confidences[name], 2) if name in confidences else None,
                min(days, default=None),
                max(days, default=None),
            )
        )
    return sorted(chains, key=lambda chain: (-len(chain.documents), -len(chain.mentions), chain.id))


def _mention(collection: Collection, site: Site) -> ChainMention:
    document = collection.documents[site.document]
    return ChainMention(document.id, *site.span, document.text[slice(*site.span)])


def _wording(collection: Collection, sites: Sequence[int], texts: Sequence[str]) -> str:
    """The commonest wording, where a name beats a noun, and a noun beats a pronoun."""
    merits: dict[str, float] = defaultdict(float)
    for site, text in zip(map(collection.sites.__getitem__, sites), texts, strict=True):
        words = collection.site_words(site)
        content = [word for word in words if is_content(word) and not _is_pronoun(collection, word)]
        merit = 1.0 if content else 1e-6
        if site.kind == "entity":
            # At a sentence's start, a capital shows nothing.
            capitals = sum(word[0].isupper() for word in content) - (site.words.start == 0) / 2
            merit *= 4 ** min(max(capitals, 0), 2) / max(len(words) - 3, 1)
        merits[" ".join(text.split())] += merit
    best = min(merits, key=lambda text: (-merits[text], text))
    return best if len(best) <= LONGEST_LABEL else best[: LONGEST_LABEL - 1] + "…"


def _is_pronoun(collection: Collection, word: str) -> bool:
    return not {"NPRO", "Apro"}.isdisjoint(collection.language.tags(word))


def _company(
    collection: Collection, sites: Sequence[int], names: Sequence[str], wordings: Mapping[str, str]
) -> list[str]:
    """The two entities that stand nearest to an event, which tell one "attack" from another."""
    nearness: dict[str, float] = defaultdict(float)
    for site in map(collection.sites.__getitem__, sites):
        for number in collection.sentence_sites[site.sentence]:
            other, wording = collection.sites[number], wordings[names[number]]
            if other.kind == "entity" and is_content(wording):
                nearness[wording] += 1 / (2 + abs(other.words.start - site.words.start))
    return sorted(nearness, key=lambda text: (-nearness[text], text))[:2]
