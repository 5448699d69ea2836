"""Fit `stories.weights`, which base.yaml holds, and score the stories by B³ over documents.

Each set also comes without its dates and in handfuls, since users have those too. The score
`held_out` is from weights that saw none of that set's articles.
"""

import numpy as np
from common import options, show, split_of
from sklearn.linear_model import LogisticRegression

from corefweave.components.agglomeration import products
from corefweave.components.subtopics.grouping import NEIGHBOURHOOD, cluster_documents
from corefweave.components.subtopics.likeness import story_evidence, story_profiles
from corefweave.scoring.metrics import score_chains
from corefweave.text.collection import Collection
from corefweave.workflow.configuring import load_config

SETS = {
    "giveme5w1h": "dev",
    "seesaw": "dev",
    "seesaw-leads": "dev",
    "ecbplus": "train",
    "gvc": "train",
}
HANDFULS = 40
LEAST_COSINE = 0.02  # most pairs of a large set are below it, and teach nothing


def piles(documents, rng):
    """Each with its weight."""
    yield documents, 1
    yield [document.model_copy(update={"date": None}) for document in documents], 0.5
    stories = sorted({document.subtopic for document in documents})
    for _ in range(HANDFULS):
        start = rng.integers(len(stories))
        chosen = stories[start : start + rng.integers(1, 5)]
        inside = [d for d in documents if d.subtopic in chosen and rng.random() < 0.7]
        if len(inside) > 1:
            yield inside, 0.3 / HANDFULS


def examples(documents, weight):
    collection = Collection(documents)
    profiles = story_profiles(collection, NEIGHBOURHOOD)
    stories = np.array([document.subtopic for document in collection.documents])
    same, evidence = stories[:, None] == stories, story_evidence(profiles)
    kept, sizes = np.triu(products(profiles[0]) > LEAST_COSINE, 1), same.sum(1)
    weights = 500 * weight / len(stories) / np.sqrt(np.outer(sizes, sizes))
    return np.stack([table[kept] for table in evidence.values()], 1), same[kept], weights[kept]


def fit(rows, names):
    regression = LogisticRegression(C=10, fit_intercept=False, max_iter=500)
    regression.fit(*map(np.concatenate, zip(*rows, strict=True)))
    return dict(zip(names, regression.coef_[0].round(1).tolist(), strict=True))


def b_cubed(collection, settings):
    gold = {number: document.subtopic for number, document in enumerate(collection.documents)}
    return score_chains(gold, dict(enumerate(cluster_documents(collection, settings))))["b3"]["f1"]


if __name__ == "__main__":
    data_dir, rng = options(__doc__).parse_args().data_dir, np.random.default_rng(0)
    settings = load_config({}).stories
    sets = {name: split_of(name, split, data_dir) for name, split in SETS.items()}
    rows = {name: [examples(*pile) for pile in piles(of, rng)] for name, of in sets.items()}
    names = list(story_evidence(story_profiles(Collection(sets["gvc"][:2]), 2)))
    show("weights", weights := fit([row for of in rows.values() for row in of], names))
    for name, documents in sets.items():
        others = [r for n, of in rows.items() if n.split("-")[0] not in name for r in of]
        collection, both = (
            Collection(documents),
            {"in_sample": weights, "held_out": fit(others, names)},
        )
        changed = {key: settings.model_copy(update={"weights": w}) for key, w in both.items()}
        show(name, {key: b_cubed(collection, of_key) for key, of_key in changed.items()})
