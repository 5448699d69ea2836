"""A report of scores as a table for the terminal."""

from typing import Any

from corefweave.documents import KINDS

METRIC_NAMES = {
    "mentions": "Mentions",
    "muc": "MUC",
    "b3": "B³",
    "ceafe": "CEAF-e",
    "lea": "LEA",
    "rucoco_lea": "RuCoCo LEA",
    "rucoco_lea_no_split": "RuCoCo LEA, no splits",
}


def score_table(report: dict[str, Any]) -> str:
    lines = []
    for kind in (kind for kind in KINDS if kind in report):
        lines.append(f"{kind:<22}{'recall':>8}{'precision':>11}{'F1':>7}")
        lines += [
            "{:<22}{recall:8.2f}{precision:11.2f}{f1:7.2f}".format(name, **report[kind][key])
            for key, name in METRIC_NAMES.items()
            if key in report[kind]
        ]
        lines += [f"{'CoNLL':<41}{report[kind]['conll']:7.2f}", ""]
    protocol = "; ".join(f"{key}: {value}" for key, value in report["protocol"].items())
    return "\n".join([*lines, f"Protocol. {protocol}."])
