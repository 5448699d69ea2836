"""A profile pools the uses that are taken for one entity."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from corefweave.components.groups import grouped
from corefweave.components.links import ReasonedLink
from corefweave.components.names.uses import Use
from corefweave.text.names import Words

SAME_NAME = 0.97
BAGS = "neighbours", "associates", "words", "descriptions"


class Profile:
    """`links` joins all its uses. Most profiles are never compared, so the rest is made late."""

    def __init__(self, uses: Sequence[Use]) -> None:
        self.uses, self.names = list(uses), Counter(use.name for use in uses)
        self.links = list(_links(uses))

    def __len__(self) -> int:
        return len(self.uses)

    @property
    def name(self) -> Words:
        return max(self.names, key=self.names.__getitem__)

    @property
    def gender(self) -> str | None:
        return max(self.genders, key=self.genders.__getitem__, default=None)

    @cached_property
    def documents(self) -> set[int]:
        return {use.document for use in self.uses}

    @cached_property
    def stories(self) -> dict[Hashable, Use]:
        """With the first use in each."""
        return {use.story: use for use in reversed(self.uses)}

    @cached_property
    def genders(self) -> Counter[str]:
        return Counter(use.entity.gender for use in self.uses if use.entity.gender)

    @cached_property
    def wordings(self) -> Counter[Words]:
        return Counter(name for use in self.uses for name in use.entity.names)

    @cached_property
    def bags(self) -> dict[str, set]:
        """Each of BAGS, the `days` of its documents, and the `ages` that they give, with a year."""
        bags: dict[str, set] = {name: set() for name in (*BAGS, "days", "ages")}
        for use in self.uses:
            context, day = use.context, use.surroundings.dates[use.document]
            for name in BAGS:
                bags[name] |= getattr(context, name)
            bags["days"].update([day.toordinal()] if day else ())
            bags["ages"].update([(context.age, day and day.year)] if context.age else ())
        return bags

    def take_in(self, other: "Profile", score: float, reason: str) -> None:
        """The link is between two uses in one story, if there are such."""
        small, large = sorted((self, other), key=len)
        story = next((story for story in small.stories if story in large.stories), None)
        ends = [p.stories.get(story, p.uses[0]).mention for p in (self, other)]
        self.links += [*other.links, ReasonedLink(ends[0], ends[1], score, reason)]
        if "bags" in vars(self):
            for name, bag in other.bags.items():
                self.bags[name] |= bag
        self.names.update(other.names)
        self.wordings.update(other.wordings)
        self.genders.update(other.genders)
        self.documents |= other.documents
        self.stories |= {s: use for s, use in other.stories.items() if s not in self.stories}
        large.uses += small.uses  # last, since all the above may be made from them
        self.uses = large.uses


def _links(uses: Sequence[Use]) -> Iterator[ReasonedLink]:
    """Each use to the first with its name, and those to the first of the commonest name."""
    usual, *others = sorted(grouped(uses, lambda use: use.name).values(), key=len, reverse=True)
    for first, *rest in (usual, *others):
        yield from (ReasonedLink(first.mention, u.mention, SAME_NAME, "same name") for u in rest)
    language = uses[0].language
    for first, *_ in others:
        is_acronym = language.abbreviates(*sorted((first.name, usual[0].name), key=len))
        yield ReasonedLink(
            usual[0].mention, first.mention, 0.9, "acronym" if is_acronym else "alias"
        )
