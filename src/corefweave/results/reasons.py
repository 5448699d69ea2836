"""What two linked mentions of an event have in common, by their own sentences."""

from collections.abc import Iterator

import numpy as np

from corefweave.components.groups import members_of
from corefweave.results.store.rows import rows_at
from corefweave.results.store.store import Store


def shared_by_events(store: Store) -> Iterator[tuple[int, list[int], str | None]]:
    """The number of each link whose ends share participants or a day, with those chains' rows and
    that day."""
    first, second = (store.links[end].to_numpy() for end in ("first", "second"))
    links = np.flatnonzero(store.chains_with("kind", "event")[store.chain_of[first]])
    events, parties = (store.roles[end].to_numpy() for end in ("event", "party"))
    parties_of = members_of(store.chain_of[parties], events, len(store.mentions))
    ends = first[links], second[links]
    days = (rows_at(store.mentions, mentions, "day") for mentions in ends)
    found = zip(links.data, ends[0].data, ends[1].data, *days, strict=True)
    for link, one, other, (day,), (other_day,) in found:
        shared = [chain for chain in dict.fromkeys(parties_of[one]) if chain in parties_of[other]]
        if shared or (day and day == other_day):
            yield link, shared, day if day == other_day else None
