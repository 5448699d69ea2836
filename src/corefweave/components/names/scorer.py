"""Whether two profiles are one entity: the evidence, and the learnt weight of each piece."""

from collections.abc import Iterable, Mapping, Sequence
from math import exp, log, log1p
from typing import NamedTuple

from corefweave.components.names.profiles import Profile
from corefweave.components.names.toponyms import ToponymWeights
from corefweave.components.names.uses import Surroundings

FILE = "names.json"
AGE_SLACK, UNDATED_AGE_SLACK = 3, 10  # years
LEAST_CHANCE = 0.5
PRIOR_DOCUMENTS = 200  # the weight of the training texts, in how common a word is

Features = dict[str, float]


class NameWeights(NamedTuple):
    """Two logistic regressions, each a weight by its feature's name."""

    full_names: dict[str, float]  # the log of the likelihood ratio, for one entity against two
    short_names: dict[str, float]  # the log of the odds that a short name means a longer one
    namesakes: dict[str, float]  # the share of two entities, by the likeness of the names
    toponyms: ToponymWeights
    common_words: dict[str, float]  # the share of the training texts that have each


class Choice(NamedTuple):
    profile: Profile
    chance: float


class Rarity(dict[str, float]):
    """Of a name or a lemma: 0 if every document has it, and 1 if one in a thousand has."""

    def __init__(self, surroundings: Surroundings, common_words: Mapping[str, float]) -> None:
        self._surroundings, self._common_words = surroundings, common_words

    def __missing__(self, word: str) -> float:
        expected = PRIOR_DOCUMENTS * self._common_words.get(word, 0)
        count = max(self._surroundings.frequencies[word], 1) + expected
        self[word] = min(log((len(self._surroundings.stories) + PRIOR_DOCUMENTS) / count, 1000), 1)
        return self[word]


def shared_evidence(one: Profile, other: Profile, rarity: Rarity) -> Features:
    """What the texts of two profiles have in common, and where they differ."""
    small, large = sorted((one, other), key=len)
    mine, theirs = small.bags, large.bags
    features: Features = {
        "bias": 1,
        "size": log(len(large)),
        "same story": any(story in large.stories for story in small.stories),
    }
    for bag in ("neighbours", "words"):
        shared = [rarity[word] for word in mine[bag] & theirs[bag]]
        features[f"shared {bag}"] = log1p(sum(weight**2 for weight in shared))
        features[f"rarest of {bag}"] = max(shared, default=0)
        features[f"all {bag}"] = log1p(sum(rarity[word] for word in mine[bag]))
    for bag, within in (("associates", "neighbours"), ("descriptions", "words")):
        is_shared = any(
            a[bag] & b[n] for a, b in ((mine, theirs), (theirs, mine)) for n in (bag, within)
        )
        features[f"same {bag}"] = is_shared
        features[f"other {bag}"] = bool(mine[bag] and theirs[bag]) and not is_shared
    ages = [_years_apart(*a, *b) for a in mine["ages"] for b in theirs["ages"]]
    years = min(ages, default=0)
    features |= {"same age": bool(ages) and not years, "other age": years > 0}
    features["decades of age apart"] = years / 10
    day = min(mine["days"], default=None)
    gaps = [abs(day - other_day) for other_day in theirs["days"]] if day else []
    return features | {"dated": bool(gaps), "months apart": log1p(min(gaps, default=0) / 30)}


def short_name_evidence(
    short: Profile, full: Profile, rivals: Sequence[Profile], rarity: Rarity
) -> Features:
    """The `rivals` are all that the short name may mean."""
    use, name = short.uses[0], short.name
    language, is_person = use.language, use.type == "person"
    called_so = sum(rival.wordings[name] for rival in rivals)
    return shared_evidence(short, full, rarity) | {
        "size": log(len(full)),
        "person": is_person,
        "surname": is_person and name[-1] == language.surname(full.name),
        "acronym": not is_person and language.abbreviates(name, full.name),
        "several words": len(name) > 1,
        "same gender": short.gender is not None and short.gender == full.gender,
        "share of those called so": full.wordings[name] / (called_so + 1),
        "rivals": log(len(rivals)),
        "documents": log(len(use.surroundings.stories) + 10),
    }


class NameScorer:
    def __init__(self, weights: NameWeights, surroundings: Surroundings) -> None:
        self._weights, self._rarity = weights, Rarity(surroundings, weights.common_words)

    def same_entity(self, profile: Profile, others: Iterable[tuple[Profile, str]]) -> Choice | None:
        """Which of the others it is, if any. Each comes with the likeness of the two names.
        Beforehand, an entity is likelier for each document that has it."""
        odds = {}
        for other, likeness in others:
            share = self._weights.namesakes[likeness]
            prior = max(len(profile), len(other)) * (1 - share) / share
            odds[other] = prior * _odds(
                self._weights.full_names, shared_evidence(profile, other, self._rarity)
            )
        return _choice(odds, max(odds.values(), default=0))

    def meaning(self, short: Profile, rivals: Sequence[Profile]) -> Choice | None:
        """The one that a short name most likely means, unless that is in doubt."""
        odds = {
            full: _odds(
                self._weights.short_names, short_name_evidence(short, full, rivals, self._rarity)
            )
            for full in rivals
        }
        return _choice(odds, sum(odds.values()))


def _odds(weights: Mapping[str, float], features: Features) -> float:
    return exp(min(sum(weights.get(name, 0) * value for name, value in features.items()), 50))


def _choice(odds: Mapping[Profile, float], total: float) -> Choice | None:
    if not odds:
        return None
    best = max(odds, key=odds.__getitem__)
    chance = odds[best] / (1 + total)
    return Choice(best, min(chance, 0.97)) if chance > LEAST_CHANCE else None


def _years_apart(age: int, year: int | None, other_age: int, other_year: int | None) -> int:
    """The years by which two ages disagree, beyond the slack."""
    if year and other_year:
        return max(abs(year - age - (other_year - other_age)) - AGE_SLACK, 0)
    return max(abs(age - other_age) - UNDATED_AGE_SLACK, 0)
