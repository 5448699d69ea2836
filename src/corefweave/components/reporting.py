"""The last step after the head ranker: dropping the hidden mentions, and typing those that stay."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits, commonest_type, traits_of
from corefweave.components.groups import grouped
from corefweave.components.links import reasoned_links
from corefweave.components.state import State
from corefweave.components.story.calibration import calibrated
from corefweave.config import Effort
from corefweave.documents import Document


class Reporter(Component):
    unit = "collection"
    needs = ("mentions", "links", *Traits._fields)
    adds = ("chain_type",)

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        fitted = (files.description.get("calibration") or {}).get(effort)
        self._calibration = fitted and files.read(f"calibration.{effort}", tuple[float, float])

    def __call__(self, state: State, runtime: Runtime) -> State:
        if self._calibration:
            links = calibrated(state.links, self._calibration, runtime.threshold or 0)
            state = replace(state, links=links)
        hidden, chains = state.mention_attributes["hidden"], state.chains().tolist()
        state = state.add(
            documents={"vectors": [b""] * len(state.collection.documents)},
            mentions={"chain_type": _chain_types(traits_of(state), chains)},
        )
        includes = _shown_includes(state.includes, chains, hidden)
        state = replace(state, links=reasoned_links(_past_hidden(state, hidden)), includes=includes)

        def shown(number: int) -> Document:
            document = state.collection.documents[number]
            numbers = state.collection.mention_numbers(number)
            mentions = document.mentions or ()
            kept = [m for m in mentions if not hidden[numbers[(m.start, m.end), m.kind]]]
            return document.model_copy(update={"mentions": tuple(kept)})

        return state.with_documents(map(shown, range(len(state.collection.documents))))


def _chain_types(traits: Sequence[Traits], chains: Sequence[int]) -> list[str]:
    """For each mention."""
    members = grouped(range(len(chains)), chains.__getitem__)
    types = {chain: chain_type([traits[n] for n in some]) for chain, some in members.items()}
    return [types[chain] for chain in chains]


def _shown_includes(
    includes: Sequence[tuple[int, int]], chains: Sequence[int], hidden: Sequence[bool]
) -> list[tuple[int, int]]:
    """Each end moves to the first mention of its chain that is not hidden."""
    stand_in = {chains[n]: n for n in reversed(range(len(chains))) if not hidden[n]}
    return [(stand_in.get(chains[a], a), stand_in.get(chains[b], b)) for a, b in includes]


def chain_type(traits: Sequence[Traits]) -> str:
    """The ranker tells an event's noun from other things, and the public types do not."""
    found = commonest_type(traits) if traits[1:] else traits[0].type
    return "thing" if found == "event" else found


def _past_hidden(state: State, hidden: Sequence[bool]) -> Iterator[tuple[int, int, float, str]]:
    """The same chains among the other mentions. A path through hidden ones is its weakest link."""
    neighbours = defaultdict(list)
    for first, second, score, reason in state.links[
        ["first", "second", "score", "source"]
    ].itertuples(False, None):
        neighbours[first].append((second, score, reason))
        neighbours[second].append((first, score, reason))
    seen: set[int] = set()
    for root in (n for n in sorted(neighbours) if not hidden[n] and n not in seen):
        seen.add(root)
        waiting = [
            (root, root, (2.0, ""))
        ]  # a mention, the last shown one on its path, the weakest since
        while waiting:
            mention, origin, weakest = waiting.pop()
            for other, *link in neighbours[mention]:
                if other not in seen:
                    seen.add(other)
                    path = min(weakest, (link[0], link[1]))
                    if not hidden[other]:
                        yield min(origin, other), max(origin, other), *path
                    waiting.append(
                        (other, origin, path) if hidden[other] else (other, other, (2.0, ""))
                    )
