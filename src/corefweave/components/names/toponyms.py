"""Which Paris a document means, from the other places that it names.

A document has a home region, and is local news or not. It draws each place from that region, from
its country or from the world, and in each by the place's prominence. That needs no labels: the
shares and the prominence are those under which the training texts are likeliest.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from corefweave.components.names.gazetteer import CAPITAL, LEVELS, REGION, Gazetteer
from corefweave.components.names.uses import Use

PRIOR_DOCUMENTS = 20  # the weight of the regions' sizes, beside the homes of a collection
LEAST_FOR_HOME = 0.8

Senses = Sequence[Sequence[int]]  # for each name in a document


class ToponymWeights(NamedTuple):
    local: float = 0.0  # the logit of the share of local news
    # In local news and in other, the logits of the region's and the country's share, beside the
    # world's.
    shares: tuple[tuple[float, float], ...] = ((0.0, 0.0), (0.0, 0.0))
    population: float = 1.0  # exponents
    fame: float = 0.0
    levels: tuple[float, ...] = (0.0,) * len(LEVELS)  # the log of a factor for each


class Geography(NamedTuple):
    senses: dict[Use, int]
    homes: dict[int, int]  # the country of each document that leaves little doubt
    countries: dict[int, set[int]]  # those in which each document names a place


class _Reading(NamedTuple):
    senses: np.ndarray
    names: np.ndarray  # [senses]: which name has each
    homes: np.ndarray  # regions
    home_countries: np.ndarray
    shares: np.ndarray  # [homes, senses]: of its name's chance
    logs: np.ndarray  # [homes]: of the chance of all the names


class ToponymModel:
    def __init__(self, gazetteer: Gazetteer, weights: ToponymWeights) -> None:
        self._gazetteer = gazetteer
        logs = weights.population * np.log(gazetteer.populations)
        logs += weights.fame * np.log1p(gazetteer.fames)
        prominence = np.exp(logs + np.array(weights.levels)[gazetteer.levels])
        once = prominence * ~gazetteer.is_alias
        regions, countries = (
            np.bincount(a, once) for a in (gazetteer.regions, gazetteer.countries)
        )
        self._shares = softmax([[*logits, 0] for logits in weights.shares], axis=1)
        self._kinds = log_softmax([weights.local, 0])
        totals = regions[gazetteer.regions], countries[gazetteer.countries], once.sum()
        self._chances = np.stack([prominence / total for total in totals])  # [3, senses]
        self._sizes = regions / once.sum()

    def log_likelihood(self, names: Senses) -> float:
        reading = self._read(names)
        in_world = np.bincount(reading.names, self._chances[2, reading.senses])
        elsewhere = np.logaddexp(*np.log(self._shares[:, 2:] * in_world).sum(1) + self._kinds)
        sizes = self._sizes[reading.homes]
        logs = np.append(reading.logs, elsewhere) + np.log(np.append(sizes, 1 - sizes.sum()))
        return float(np.logaddexp.reduce(logs))

    def __call__(self, uses: Sequence[Use]) -> Geography:
        """Of the uses of places' names. One that the gazetteer lacks gets no sense."""
        documents = self.by_document(uses)
        readings = {number: self._read([*of.values()]) for number, of in documents.items()}
        prior = PRIOR_DOCUMENTS * self._sizes
        alone = {n: _normalised(r.logs, self._sizes[r.homes]) for n, r in readings.items()}
        for number, reading in readings.items():
            prior[reading.homes] += alone[number]
        chances: dict[Use, dict[int, float]] = {}
        homes = {}
        for number, reading in readings.items():
            # Less its own part, which would only confirm what the document says.
            posterior = _normalised(
                reading.logs, (prior[reading.homes] - alone[number]).clip(1e-12)
            )
            of_senses = iter((posterior @ reading.shares).tolist())
            for use, senses in documents[number].items():
                chances[use] = {sense: next(of_senses) for sense in senses}
            of_countries = np.bincount(reading.home_countries, posterior)
            if of_countries.max() > LEAST_FOR_HOME:
                homes[number] = int(of_countries.argmax())
        chosen = _chosen(chances)
        countries = {
            number: {int(self._gazetteer.countries[chosen[use]]) for use in of_document}
            for number, of_document in documents.items()
        }
        return Geography(chosen, homes, countries)

    def by_document(self, uses: Sequence[Use]) -> dict[int, dict[Use, list[int]]]:
        documents: dict[int, dict[Use, list[int]]] = defaultdict(dict)
        for use in uses:
            if senses := self._gazetteer.senses(use.name, use.followed_by):
                documents[use.document][use] = senses
        return {number: self._without_idle_regions(of) for number, of in documents.items()}

    def _without_idle_regions(self, senses: dict[Use, list[int]]) -> dict[Use, list[int]]:
        """A name of both a capital and a region of its country is the capital's, unless the
        document may name something in that region."""
        table = self._gazetteer
        named = Counter(r for of in senses.values() for r in {table.regions[s] for s in of})

        def kept(of_name: list[int]) -> list[int]:
            seats = {table.countries[s] for s in of_name if table.levels[s] == CAPITAL}
            return [
                s
                for s in of_name
                if table.levels[s] != REGION
                or table.countries[s] not in seats
                or named[table.regions[s]] > 1
            ]

        return {use: kept(of_name) for use, of_name in senses.items()}

    def _read(self, names: Senses) -> _Reading:
        senses, counts = np.concatenate(names), [*map(len, names)]
        regions, countries = self._gazetteer.regions[senses], self._gazetteer.countries[senses]
        homes, firsts = np.unique(regions, return_index=True)
        is_inside = regions == homes[:, None], countries == countries[firsts, None], True
        parts = np.broadcast_arrays(*map(np.multiply, self._chances[:, senses], is_inside))
        chances = np.tensordot(self._shares, parts, 1)  # [kinds, homes, senses]
        totals = np.add.reduceat(chances, np.cumsum([0, *counts[:-1]]), axis=2)
        owners = np.repeat(np.arange(len(names)), counts)
        logs = np.log(totals).sum(2) + self._kinds[:, None]
        of_homes = np.logaddexp(*logs)
        shares = (np.exp(logs - of_homes)[..., None] * chances / totals[..., owners]).sum(0)
        return _Reading(senses, owners, homes, countries[firsts], shares, of_homes)


def _normalised(logs: np.ndarray, prior: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max()) * prior
    return weights / weights.sum()


def _chosen(chances: dict[Use, dict[int, float]]) -> dict[Use, int]:
    """A sense is likelier for each other document that has it, so a rare one needs evidence."""
    totals: dict[int, float] = defaultdict(float)
    for of_senses in chances.values():
        for sense, chance in of_senses.items():
            totals[sense] += chance
    return {
        use: max(of_senses, key=lambda s: of_senses[s] * (1 + totals[s] - of_senses[s]))
        for use, of_senses in chances.items()
    }
