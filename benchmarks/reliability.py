"""Plot how often the pairs in an event chain are right, against the chain's confidence.

The corpora are others than ECB+, and none of these splits has trained or calibrated the model.
"""

from collections import Counter
from math import comb
from pathlib import Path

import pandas as pd
from common import options, show, split_of
from matplotlib.figure import Figure

from corefweave import load

SETS = {"AllSides test, model-labelled": "allsides-whole", "GVC test": "gvc", "WEC test": "wec"}
BINS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 1)


def reliability(model, documents):
    gold = {(d.id, m.start, m.end): m.chain for d in documents for m in d.mentions}
    rows = []
    for chain in model.resolve(documents).chains:
        labels = Counter(gold[m.document, m.start, m.end] for m in chain.mentions)
        if chain.confidence is not None:
            right = sum(comb(n, 2) for n in labels.values()) / comb(labels.total(), 2)
            rows.append({"confidence": chain.confidence, "right": right})
    table = pd.DataFrame(rows)
    bins = table.groupby(pd.cut(table.confidence, BINS), observed=True)
    return bins.mean().assign(chains=bins.size())


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--plot", type=Path, default=Path("docs/reliability.png"))
    arguments = parser.parse_args()
    model, figure = load(arguments.model), Figure(figsize=(4.5, 4), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel="confidence of an event chain", ylabel="share of its pairs that are right")
    axes.plot([0.3, 1], [0.3, 1], color="lightgrey")
    for name, corpus in SETS.items():
        bins = reliability(model, split_of(corpus, "test", arguments.data_dir))
        error = ((bins.confidence - bins.right).abs() * bins.chains).sum() / bins.chains.sum()
        show(name, {"calibration_error": float(error), **bins.to_dict("list")})
        axes.plot(bins.confidence, bins.right, marker="o", label=name)
    axes.legend()
    figure.savefig(arguments.plot, dpi=100)
