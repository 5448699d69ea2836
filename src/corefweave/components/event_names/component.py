"""Linking the mentions of each event's name."""

from collections.abc import Iterator, Mapping, Sequence

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits, traits_of
from corefweave.components.event_names.nouns import EventNoun, EventNouns
from corefweave.components.event_names.wordings import event_names, of_one_event
from corefweave.components.groups import grouped
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.wording import ALONE, Wording
from corefweave.config import Effort

SCORE = 0.9


class EventNameLinker(Component):
    """The labelled corpora have no event that is in the news for months, so their scorers take
    two mentions of "the 2016 election" in unlike articles for two events."""

    unit = "collection"
    needs = (
        "mentions",
        "links",
        "subtopic",
        "named",
        "wikidata",
        "country",
        "date",
        "vectors",
        "sentence_vectors",
        *Traits._fields,
    )
    adds = ("links", "named")

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        """It has no weights."""

    def __call__(self, state: State, runtime: Runtime) -> State:
        traits = traits_of(state)
        nouns, wording = list(EventNouns(state, traits)), Wording(state, traits)
        by_word = grouped((n for n in nouns if n.wording.noun), lambda noun: noun.wording.noun)
        vectors = {
            word: wording.mean(first.document, [first.mention], ALONE)
            for word, (first, *_) in by_word.items()
        }
        names = event_names(nouns, vectors)

        links, leaders = list[ReasonedLink](), dict[int, int]()
        titled = (noun for noun in nouns if noun.wording in names)
        for of_name in grouped(titled, lambda noun: names[noun.wording]).values():
            if not (kept := of_one_event(of_name)):
                continue
            first, *rest = kept
            reasons = ("same name" if n.wording == first.wording else "alias" for n in rest)
            links += (
                ReasonedLink(first.mention, noun.mention, SCORE, reason)
                for noun, reason in zip(rest, reasons, strict=True)
            )
            leaders |= {noun.mention: first.mention for noun in kept}
        for antecedent, mention in list(_anaphors(nouns, leaders)):
            links.append(ReasonedLink(antecedent, mention, SCORE, "antecedent"))
            leaders[mention] = leaders[antecedent]
        named = (
            len(traits) + leaders[mention] if mention in leaders else chain  # past any entity's
            for mention, chain in enumerate(state.mention_attributes["named"])
        )
        return state.add(reasoned_links(links), mentions={"named": named})


def _anaphors(nouns: Sequence[EventNoun], leaders: Mapping[int, int]) -> Iterator[tuple[int, int]]:
    """ "The probe" has the name that the reader linked its phrase to, if that is only one."""
    for chain in grouped(nouns, lambda noun: (noun.document, noun.chain)).values():
        named = [noun.mention for noun in chain if noun.mention in leaders]
        if len({leaders[mention] for mention in named}) == 1:
            plain = (noun for noun in chain if not (noun.has_title or noun.is_one_of_several))
            yield from ((named[0], noun.mention) for noun in plain if noun.mention not in leaders)
