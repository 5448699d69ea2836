"""From the trials' records to results/experiments.csv, with each difference from the reference."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corefweave.scoring.metrics import CONLL
from corefweave.scoring.significance import Difference, paired_bootstrap
from corefweave.workflow.experiments.trials import Record

SETTING = ["train", "test", "split", "sample", "kind", "system"]  # in which variants are compared
DIFFERENCE = ["difference", "difference_low", "difference_high"]
COLUMNS = [
    *"variant train test kind seed conll system split sample swapped".split(),
    *"muc b3 ceafe lea pair_precision".split(),
    *DIFFERENCE,
    *"mentions singletons subtopics candidates oracle copy comparable".split(),
    *"rouge_l_before rouge_l_after bertscore_before bertscore_after seconds train_seconds".split(),
    *"code current_code".split(),
]


def make_rows(records: Sequence[Record], reference: str) -> pd.DataFrame:
    """A row for each trial, system and kind."""
    rows = pd.DataFrame(
        {
            **record,
            **record["protocol"],
            **scores,
            **record.get("smoothness", {}).get(kind, {}),
            "sample": record["sample"] or 0,
            "system": system,
            "kind": kind,
            "pair_precision": record["pair_precision"].get(kind) if system == "resolver" else None,
        }
        for record in records
        for system, kinds in record["systems"].items()
        for kind, scores in kinds.items()
    ).reindex(columns=[*COLUMNS, "counts"])
    for _, setting in rows.groupby(SETTING):
        theirs = setting[setting.variant == reference]
        for _, ours in setting[setting.variant != reference].groupby("variant"):
            if difference := _difference(ours, theirs):
                rows.loc[ours.index, DIFFERENCE] = list(difference)
                # A difference is only as current as both its sides.
                rows.loc[ours.index, "current_code"] &= theirs.current_code.all()
    whole = dict.fromkeys(["seed", "seconds", "train_seconds"], "Int64")
    return rows[COLUMNS].astype(whole).round(2)


def _difference(ours: pd.DataFrame, theirs: pd.DataFrame) -> Difference | None:
    """A swapped variant is set against the very resolver that it uses; a trained one, against the
    mean of all the reference's seeds."""
    if ours.swapped.any():
        theirs = theirs[theirs.seed.isin(ours.seed)]
    if theirs.empty:
        return None
    shape = -1, len(CONLL), 2, 2
    counts = (np.stack([np.reshape(row, shape) for row in side.counts]) for side in (ours, theirs))
    return paired_bootstrap(*counts)
