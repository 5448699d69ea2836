"""The last step after the head ranker: dropping the hidden mentions, and typing those that stay."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.entities import Traits, commonest_type, traits_of
from corefweave.components.groups import grouped_numbers
from corefweave.components.linking.linkage import backbone
from corefweave.components.links import ReasonedLink, reasoned_links
from corefweave.components.state import State
from corefweave.components.story.calibration import calibrated
from corefweave.config import Effort
from corefweave.documents import Document, with_mentions_at
from corefweave.storage.columns import Column

NO_LINK = 2.0, ""  # stronger than any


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
        hidden, chains = state.mention_attributes["hidden"], state.chains()
        state = state.add(
            documents={"vectors": [b""] * len(state.collection.documents)},
            mentions={"chain_type": _chain_types(traits_of(state), chains)},
        )
        includes = _shown_includes(state.includes, chains, hidden)
        state = replace(state, links=_past_hidden(state.links, chains, hidden), includes=includes)

        def shown(number: int) -> Document:
            numbers = state.collection.mention_numbers(number).items()
            places = ((*span, kind) for (span, kind), n in numbers if not hidden[n])
            return with_mentions_at(state.collection.documents[number], places)

        return state.with_documents(map(shown, range(len(state.collection.documents))))


def _chain_types(traits: Sequence[Traits], chains: np.ndarray) -> Iterator[str]:
    """For each mention. Chains are numbered as they first appear."""
    members = grouped_numbers(np.arange(len(chains)), chains)
    types = Column(chain_type([traits[number] for number in some]) for some in members)
    return map(types.__getitem__, chains.data)


def _shown_includes(
    includes: Sequence[tuple[int, int]], chains: np.ndarray, hidden: Sequence[bool]
) -> list[tuple[int, int]]:
    """Each end moves to the first mention of its chain that is not hidden."""
    wanted = np.flatnonzero(np.isin(chains, chains[np.array(includes, int)])).tolist()
    stand_in = {chains[n]: n for n in reversed(wanted) if not hidden[n]}
    return [(stand_in.get(chains[a], a), stand_in.get(chains[b], b)) for a, b in includes]


def chain_type(traits: Sequence[Traits]) -> str:
    """The ranker tells an event's noun from other things, and the public types do not."""
    found = commonest_type(traits) if traits[1:] else traits[0].type
    return "thing" if found == "event" else found


def _past_hidden(links: pd.DataFrame, chains: np.ndarray, hidden: Sequence[bool]) -> pd.DataFrame:
    """The same chains among the other mentions."""
    links = _strongest_forest(links)
    columns = [links[name].to_numpy() for name in ("first", "second", "score", "source")]
    of_chains = grouped_numbers(np.arange(len(links)), chains[columns[0]])
    trees = (zip(*(column[rows].tolist() for column in columns), strict=True) for rows in of_chains)
    return reasoned_links(link for tree in trees for link in _tree(tree, hidden))


def _strongest_forest(links: pd.DataFrame) -> pd.DataFrame:
    """Each cycle loses its weakest link, in whatever order the links were made."""
    ends = ["first", "second"]
    ranked = links.sort_values(["score", *ends], ascending=False).drop_duplicates(ends)
    return backbone(ranked, ranked.score.to_numpy())


def _tree(links: Iterable[tuple], hidden: Sequence[bool]) -> Iterator[ReasonedLink]:
    """Over one chain's shown mentions. A path through hidden ones is its weakest link."""
    neighbours = defaultdict(list)
    for first, second, score, reason in links:
        neighbours[first].append((second, (score, reason)))
        neighbours[second].append((first, (score, reason)))
    roots = sorted(number for number in neighbours if not hidden[number])[:1]
    # A mention, the last shown one on its path, and the weakest link since.
    seen, waiting = set(roots), [(root, root, NO_LINK) for root in roots]
    while waiting:
        mention, origin, weakest = waiting.pop()
        for other, link in neighbours[mention]:
            if other not in seen:
                seen.add(other)
                path = min(weakest, link)
                if not hidden[other]:
                    yield ReasonedLink(min(origin, other), max(origin, other), *path)
                waiting.append((other, origin, path) if hidden[other] else (other, other, NO_LINK))
