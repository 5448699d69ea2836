"""Each variant's difference from the reference, with its interval."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from corefweave.documents import KINDS


def plot_differences(rows: pd.DataFrame, reference: str, path: Path) -> None:
    """For the resolver alone."""
    compared = rows[(rows.system == "resolver") & rows.difference.notna()]
    names = compared.variant + compared.swapped.map({True: " (swapped in)", False: ""})
    names += compared.current_code.map({True: "", False: " †"})
    setting = (
        compared.train
        + " → "
        + compared.test
        + " "
        + compared.split
        + (compared["sample"] > 0).map({True: " sample", False: ""})
    )
    compared = compared.assign(name=setting + ": " + names).drop_duplicates(["name", "kind"])
    places = {name: place for place, name in enumerate(sorted(set(compared.name), reverse=True))}

    figure = Figure(figsize=(10, 1.5 + len(places) / 4), layout="constrained")
    for axes, kind in zip(figure.subplots(1, len(KINDS), sharey=True), KINDS, strict=True):
        shown = compared[compared.kind == kind]
        heights = shown.name.map(places)
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.hlines(heights, shown.difference_low, shown.difference_high)
        axes.plot(shown.difference, heights, "o")
        axes.set_yticks(list(places.values()), list(places))
        axes.set(title=f"{kind} chains", xlabel=f"CoNLL F1, less that of {reference}")
    figure.suptitle("The resolver alone, with 95% intervals over topics; † is from earlier code")
    figure.savefig(path, dpi=90)
