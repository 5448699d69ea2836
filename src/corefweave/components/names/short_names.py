"""The short names of organizations, places and things that no document settles."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from corefweave.components.groups import grouped
from corefweave.components.names.aliases import Aliases
from corefweave.components.names.gazetteer import Gazetteer
from corefweave.components.names.profiles import Profile
from corefweave.components.names.scorer import NameScorer
from corefweave.components.names.uses import Use
from corefweave.text.lang import Language
from corefweave.text.names import Words

MOST_RIVALS = 50
USUAL_SHARE = 0.1  # of a profile's uses, for a name to be shortened


def with_short_names(
    profiles: Sequence[Profile],
    aliases: Aliases,
    gazetteer: Gazetteer,
    scorer: NameScorer,
    language: Language,
) -> list[Profile]:
    """Each joins the longer name that its context suggests, if any."""
    longer = LongerNames(profiles, gazetteer, language)
    unsettled = [profile for profile in profiles if len(aliases.wordings(profile.name)) == 1]
    remains: dict[Profile, Profile | None] = {}
    for short in sorted(unsettled, key=lambda profile: -len(profile.name)):
        found = longer(short, aliases.meanings.get(short.name, ()))
        if rivals := [left for rival in found if (left := remains.get(rival, rival))]:
            remains[short] = _unclaimed(short, rivals, scorer, language)
    return [left for profile in profiles if (left := remains.get(profile, profile))]


def _unclaimed(
    short: Profile, rivals: Sequence[Profile], scorer: NameScorer, language: Language
) -> Profile | None:
    """A name with several meanings is decided story by story."""
    stories = grouped(short.uses, lambda use: use.story).values()
    rest = []
    for part in map(Profile, stories) if rivals[1:] else [short]:
        if choice := scorer.meaning(part, rivals):
            is_acronym = language.abbreviates(part.name, choice.profile.name)
            choice.profile.take_in(part, choice.chance, "acronym" if is_acronym else "alias")
        else:
            rest += part.uses
    return Profile(rest) if rest else None


class LongerNames:
    """An index of the profiles by the short names that their form allows."""

    def __init__(
        self, profiles: Sequence[Profile], gazetteer: Gazetteer, language: Language
    ) -> None:
        self._gazetteer, self._language = gazetteer, language
        self._by_name: dict[Words, list[Profile]] = defaultdict(list)
        self._by_short: dict[tuple[Words, bool], list[Profile]] = defaultdict(list)
        for profile in sorted(profiles, key=len, reverse=True):
            for name in profile.names:
                self._by_name[name].append(profile)
            usual = (n for n, count in profile.names.items() if count >= USUAL_SHARE * len(profile))
            for key in {key for name in usual for key in self._shortenings(name)}:
                self._by_short[key].append(profile)

    def __call__(self, short: Profile, witnessed: Sequence[Words]) -> list[Profile]:
        use, name = short.uses[0], short.name
        found = [profile for long in witnessed for profile in self._by_name[long]]
        found += self._by_short.get((name, False), ())
        if name in use.entity.acronyms:  # initials alone fit too many
            initialled = self._by_short.get((name, True), ())
            found += [profile for profile in initialled if profile.stories.keys() & short.stories]
        return [
            profile
            for profile in [*dict.fromkeys(found)][:MOST_RIVALS]
            if name not in profile.names and not self._is_named_after(profile.uses[0], use)
        ]

    def _is_named_after(self, longer: Use, use: Use) -> bool:
        """As a bank may be after a town. A firm is often taken for a place, but is on no map."""
        is_mapped = use.type == "place" and bool(self._gazetteer.senses(use.name))
        return longer.type != "place" if is_mapped else longer.type == "place" != use.type

    def _shortenings(self, name: Words) -> Iterator[tuple[Words, bool]]:
        """Each with whether it is an acronym."""
        if name[1:]:
            yield (self._language.initials(name),), True
            yield ("".join(word[0] for word in name),), True  # "DOJ"
            if self._language.ends_a_body(name[-1]) and not self._language.is_common_name(
                name[:-1]
            ):
                yield name[:-1], False
