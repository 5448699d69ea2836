"""What two linked mentions of an event have in common, by their own sentences."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache

from corefweave.components.entities import traits_of
from corefweave.components.events import SentenceEvents
from corefweave.components.state import State


def shared_by_events(
    state: State, names: Sequence[str], dates: Mapping[str, date]
) -> Iterator[tuple[int, list[str], str | None]]:
    """The number of each link whose ends share participants or a day, with those."""
    if "chain_type" not in state.mention_attributes:
        return
    collection, traits = state.collection, traits_of(state)

    @cache
    def told(number: int) -> tuple[dict[str, None], str | None]:
        mention = collection.mentions[number]
        today = dates.get(collection.documents[mention.document].id)
        found = SentenceEvents(collection, traits, mention.sentence, today).arguments(number)
        return dict.fromkeys(names[n] for n in found.entities), found.when and found.when.text

    for link, ends in enumerate(state.links[["first", "second"]].itertuples(False, None)):
        if collection.mentions[ends[0]].kind == "event":
            (mine, my_day), (theirs, their_day) = map(told, ends)
            parties, day = [c for c in mine if c in theirs], my_day if my_day == their_day else None
            if parties or day:
                yield link, parties, day
