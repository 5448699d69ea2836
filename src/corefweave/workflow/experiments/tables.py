"""The experiments as Markdown tables, with the paper's figures beside ours."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from corefweave.documents import KINDS
from corefweave.workflow.experiments.trials import Record

INTRODUCTION = """# Experiment tables

`snakemake experiments` writes this page. [Experiments](experiments.md) gives the protocol, and says
what the figures show. Scores are CoNLL F1; ± is the standard deviation over seeds. Δ is the
difference from `{reference}`, with its 95% interval in a paired bootstrap over topics and seeds;
it is bold where that leaves out zero. AP is average precision on the cross-document pairs that were
read. The paper's figures are of test, and on ECB+ and ECB+META they use the oracle filter.

† marks figures from other code than today's, which `code` in `results/experiments.csv` names.
"""
MODEL_HEADER = ["seeds", "resolver alone", "Δ", "AP", "full system", "Δ", "paper"]
SMOOTHNESS = ["rouge_l_before", "rouge_l_after", "bertscore_before", "bertscore_after"]


def page(
    rows: pd.DataFrame,
    records: Sequence[Record],
    published: Mapping[str, Any],
    reference: str,
    waiting: Sequence[str],
) -> str:
    models = rows[rows.system != "lemma"]
    home = models[(models.train == models.train.iloc[0]) & (models.test == models.train)]
    sections = {
        f"{corpus} {split}: {kind} chains": _scores(group, ["variant"], published["conll"])
        for (corpus, split, kind), group in home.groupby(["test", "split", "kind"])
    }
    others = models.drop(home.index).query("split == 'test'")
    others = others.sort_values(["train", "test"], kind="stable")
    sections |= {
        "Other corpora": _scores(others, ["train", "test", "kind", "variant"], published["conll"]),
        "Same head lemma": _lemma(rows.query("system == 'lemma' and sample == 0")),
        "Likeness of neighbouring sentences": _smoothness(models, published["smoothness"]),
        "Retrained parsers": _parsers(records),
        "Not run": [", ".join(f"`{name}`" for name in waiting)] if waiting else [],
    }
    texts = ["\n".join([f"## {title}\n", *lines, ""]) for title, lines in sections.items() if lines]
    return "\n".join([INTRODUCTION.format(reference=reference), *texts])


def _scores(rows: pd.DataFrame, keys: list[str], published: Mapping[str, list]) -> list[str]:
    def lines() -> Iterator[list[str]]:
        for _, group in rows.groupby([*keys, "sample"], sort=False):
            alone, full = (group[group.system == system] for system in ("resolver", "full"))
            first = alone.iloc[0]
            theirs = published.get(f"{first.train} {first.test} {first.variant}", [])
            paper = dict(zip(KINDS, theirs, strict=False)).get(first.kind)
            yield [
                *(first[key] for key in keys[:-1]),
                f"`{first.variant}`{_notes(first)}{_dagger(group)}",
                str(len(alone)),
                *_with_difference(alone),
                _mean(alone.pair_precision),
                *_with_difference(full),
                f"{paper}" if paper and first.split == "test" else "",
            ]

    return _table([*keys, *MODEL_HEADER], lines())


def _notes(row: pd.Series) -> str:
    notes = {
        "swapped in": row.swapped,
        "leaks labels": row.oracle,
        "sample": row["sample"],
        "not comparable": not row.comparable and not row["sample"],
    }
    held = [note for note, holds in notes.items() if holds]
    return f" ({', '.join(held)})" if held else ""


def _dagger(rows: pd.DataFrame | pd.Series | Record) -> str:
    return "" if np.all(rows["current_code"]) else " †"


def _mean(values: pd.Series) -> str:
    if (values := values.dropna()).empty:
        return ""
    return f"{values.mean():.1f}" + (f" ± {values.std():.1f}" if len(values) > 1 else "")


def _with_difference(rows: pd.DataFrame) -> list[str]:
    if rows.difference.isna().all():
        return [_mean(rows.conll), ""]
    mean, low, high = rows[["difference", "difference_low", "difference_high"]].iloc[0]
    text = f"{mean:+z.1f}" + (f" [{low:+z.1f}, {high:+z.1f}]" if pd.notna(low) else "")
    return [_mean(rows.conll), f"**{text}**" if low * high > 0 else text]


def _lemma(rows: pd.DataFrame) -> list[str]:
    lines = (
        [r.test + _notes(r) + _dagger(r), r.split, r.kind, f"{r.conll:.1f}"]
        for _, r in rows.iterrows()
    )
    return _table(["corpus", "split", "kind", "CoNLL"], lines)


def _smoothness(rows: pd.DataFrame, published: Mapping[str, list]) -> list[str]:
    def change(values: Sequence[float]) -> list[str]:
        return [f"{values[n]:.0f} → {values[n + 1]:.0f}" if len(values) else "" for n in (0, 2)]

    bridged = rows[rows.train == rows.train.iloc[0]].query(
        "system == 'resolver' and split == 'test' and sample == 0 and seed == 0 and "
        "variant in ('coherence', 'random', 'median', 'bertscore')"
    )
    lines = (
        [
            *row[["test", "kind"]],
            f"`{row.variant}`{_dagger(row)}",
            *change(row[SMOOTHNESS].tolist()),
            *change(published.get(f"{row.test} {row.kind}", []) * (row.variant == "coherence")),
        ]
        for _, row in bridged.iterrows()
    )
    header = ["corpus", "kind", "bridge", "ROUGE-L", "BERTScore", "paper's ROUGE-L", "BERTScore"]
    return _table(header, lines)


def _parsers(records: Sequence[Record]) -> list[str]:
    lines = {
        (str(parser["adversarial"]), f"{treebank} {split}{_dagger(record)}"): scores[
            "end_to_end"
        ].values()
        for record in records
        if (parser := record.get("parser"))
        for treebank, splits in parser.items()
        if isinstance(splits, dict)
        for split, scores in splits.items()
    }
    header = ["adversarial weight", "treebank", "Seg", "Span", "Nuclearity", "Relation"]
    return _table(
        header, ([*key, *(f"{f1:.1f}" for f1 in figures)] for key, figures in lines.items())
    )


def _table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> list[str]:
    body = [f"| {' | '.join(line)} |" for line in lines]
    return [f"| {' | '.join(header)} |", "|---" * len(header) + "|", *body] if body else []
