"""What two linked mentions of an event have in common, by their own sentences."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from corefweave.results.store.store import Store, rows_of, values_of


def shared_by_events(store: Store) -> Iterator[tuple[int, list[int], str | None]]:
    """The number of each link whose ends share participants or a day, with those chains' rows and
    that day."""
    ends = np.stack([store.links[end].to_numpy() for end in ("first", "second")], axis=1)
    links = np.flatnonzero(store.chains_with("kind", "event")[store.chain_of[ends[:, 0]]])
    roles = store.roles.filter(np.isin(store.roles["event"].to_numpy(), ends[links]))
    parties: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for event, party in rows_of(roles, "event", "party"):
        parties[event] += (int(store.chain_of[party]),)
    days = values_of(store.mentions["day"])
    for link, one, other in zip(links.data, *(end.data for end in ends[links].T), strict=True):
        shared = [chain for chain in dict.fromkeys(parties[one]) if chain in parties[other]]
        day = days[one] if days[one] == days[other] else None
        if shared or day:
            yield link, shared, day
