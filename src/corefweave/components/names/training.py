"""Learning the weights of the step for names, from texts that nobody has labelled.

One full name is taken for one person. Hiding it behind a short form that its document also has
gives labelled short names, and two different people show what two namesakes' texts look like.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from corefweave.components.groups import grouped
from corefweave.components.names.component import read_uses
from corefweave.components.names.gazetteer import TOWN, Gazetteer
from corefweave.components.names.non_names import reread_names
from corefweave.components.names.people import by_word, meanings
from corefweave.components.names.profiles import Profile
from corefweave.components.names.scorer import (
    Features,
    NameWeights,
    Rarity,
    shared_evidence,
    short_name_evidence,
)
from corefweave.components.names.short_names import LongerNames
from corefweave.components.names.toponyms import ToponymModel, ToponymWeights
from corefweave.components.names.uses import Use
from corefweave.components.state import State

MOST_FOR_TOPONYMS = 600  # documents
PER_PERSON = 8  # pairs
IN_STORY_SHARE = 0.2  # of one person's pairs, where there is a choice
KIN_SHARE = 0.1  # of the namesakes, who are in one story
COMMON_WORDS = 3000
HELD_OUT = 0.2


class Example(NamedTuple):
    features: Features
    is_one: bool


def fit_names(
    states: Sequence[State],
    gazetteer: Gazetteer,
    namesakes: Mapping[Any, float],
    rng: np.random.Generator,
) -> tuple[NameWeights, dict[str, Any]]:
    """Each state is a pile of documents, read and sorted into stories. The first has them all."""
    piles = [read_uses(state, [*reread_names(state, gazetteer)], gazetteer) for state in states]
    whole, uses = piles[0]
    toponyms = _fit_toponyms([use for use in uses if use.type == "place"], gazetteer, rng)
    counts = sorted(whole.frequencies.items(), key=lambda item: (-item[1], item[0]))[:COMMON_WORDS]
    common = {word: round(count / len(whole.stories), 4) for word, count in sorted(counts)}
    full, short = list[Example](), list[Example]()
    for surroundings, uses in (pile for pile in piles if pile[1]):
        rarity = Rarity(surroundings, common)
        full += _full_name_examples(uses, rarity, rng)
        short += _short_name_examples(uses, gazetteer, rarity, rng)
    (full_weights, full_report), (short_weights, short_report) = (
        _regression(examples, rng) for examples in (full, short)
    )
    weights = NameWeights(full_weights, short_weights, dict(namesakes), toponyms, common)
    return weights, {"full_names": full_report, "short_names": short_report}


def _fit_toponyms(
    uses: Sequence[Use], gazetteer: Gazetteer, rng: np.random.Generator
) -> ToponymWeights:
    documents = [*ToponymModel(gazetteer, ToponymWeights()).by_document(uses).values()]
    chosen = [documents[n] for n in rng.permutation(len(documents))[:MOST_FOR_TOPONYMS]]

    def weights(values: np.ndarray) -> ToponymWeights:
        local, a, b, c, d, population, fame, *levels = values.round(7).tolist()
        levels.insert(TOWN, 0)
        return ToponymWeights(local, ((a, b), (c, d)), population, fame, tuple(levels))

    def loss(values: np.ndarray) -> float:
        model = ToponymModel(gazetteer, weights(values))
        return -sum(model.log_likelihood([*senses.values()]) for senses in chosen) / len(chosen)

    bounds = [(-5, 5)] * 5 + [(0, 2)] * 2 + [(-8, 8)] * 4
    options = {"eps": 1e-4, "ftol": 1e-5}
    return weights(
        minimize(loss, [0, 3, 2, 0, 0, 0.7, 1, 4, 4, 2, 1], bounds=bounds, options=options).x
    )


def _people(uses: Sequence[Use]) -> list[list[Use]]:
    full = (u for u in uses if u.type == "person" and u.language.is_full_name(u.name))
    return list(grouped(full, lambda use: use.name).values())


def _full_name_examples(
    uses: Sequence[Use], rarity: Rarity, rng: np.random.Generator
) -> Iterator[Example]:
    """As many of one person as of two, so that the regression gives a likelihood ratio."""
    people = _people(uses)
    in_story = grouped((use for person in people for use in person), lambda use: use.story)
    by_name = {person[0].name: person for person in people}

    def some(uses: Sequence[Use]) -> Profile:
        """Mostly a few, since those are the hard ones."""
        count = int(len(uses) ** rng.random() + rng.random())
        return Profile([uses[number] for number in rng.permutation(len(uses))[:count]])

    for person in (person for person in people if person[1:]):
        for use in (person[n] for n in rng.integers(len(person), size=PER_PERSON)):
            rest = [other for other in person if other.document != use.document]
            elsewhere = [other for other in rest if other.story != use.story]
            rest = elsewhere if elsewhere and rng.random() > IN_STORY_SHARE else rest
            if rng.random() < KIN_SHARE:
                stranger = by_name[some(in_story[use.story]).name]
            else:
                stranger = people[rng.integers(len(people))]
            apart = [other for other in stranger if other.document != use.document]
            if rest and apart and set(use.name).isdisjoint(apart[0].name[:1]):
                for others, is_one in ((rest, True), (apart, False)):
                    yield Example(shared_evidence(Profile([use]), some(others), rarity), is_one)


def _short_name_examples(
    uses: Sequence[Use], gazetteer: Gazetteer, rarity: Rarity, rng: np.random.Generator
) -> Iterator[Example]:
    people = [Profile(of_name) for of_name in _people(uses)]
    others = [u for u in uses if u.type != "person"]
    bodies = [Profile(of_name) for of_name in grouped(others, lambda use: use.name).values()]
    language = uses[0].language
    bearers, longer = by_word(people), LongerNames(bodies, gazetteer, language)
    for owner in (*people, *bodies):
        for number in rng.permutation(len(owner))[:PER_PERSON]:
            use = owner.uses[number]
            for name in (n for n in use.entity.names if language.is_short_for(n, use.name)):
                short = Profile([replace(use, name=name)])
                if use.type != "person":
                    found = longer(short, ())
                elif not language.is_full_name(name):
                    found = meanings(short, bearers[name[0]], language)
                else:
                    continue
                # What its own document says of the full name is hidden too.
                rest = [u for u in owner.uses if u.document != use.document]
                truth = Profile(rest) if rest and owner in found else None
                rivals = [p for p in found if not language.are_related(p.name, owner.name)]
                rivals += [truth] if truth else []
                for rival in rivals:
                    yield Example(short_name_evidence(short, rival, rivals, rarity), rival is truth)


def _regression(
    examples: Sequence[Example], rng: np.random.Generator
) -> tuple[dict[str, float], dict[str, float]]:
    """Also its scores on a random part of the examples, from a fit on the rest."""
    columns = DictVectorizer(sparse=False)
    table = columns.fit_transform([{k: float(v) for k, v in e.features.items()} for e in examples])
    labels = np.array([example.is_one for example in examples])

    def fitted(rows: np.ndarray) -> LogisticRegression:
        return LogisticRegression(fit_intercept=False, max_iter=1000).fit(table[rows], labels[rows])

    held_out = rng.random(len(labels)) < HELD_OUT
    chances = fitted(~held_out).predict_proba(table[held_out])[:, 1]
    report = {
        "examples": len(labels),
        "of_one_entity": int(labels.sum()),
        "auc": 100 * roc_auc_score(labels[held_out], chances),
        "log_loss": log_loss(labels[held_out], chances),
    }
    weights = fitted(np.ones(len(labels), bool)).coef_[0].round(4).tolist()
    return dict(zip(columns.feature_names_, weights, strict=True)), report
