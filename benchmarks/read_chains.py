"""Print the leading chains of a saved result, and as many at random, for a reader to judge."""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd


def describe(chain, mentions):
    wordings = Counter(" ".join(text.split()) for text in mentions.text)
    shown = wordings.most_common(9)
    # The rare wordings are where a wrong link shows.
    shown += wordings.most_common()[9:][:: len(wordings) // 6 + 1]
    facts = f"{chain.type}, {chain.documents} documents, confidence {chain.confidence}"
    return f"{chain.label} [{facts}]: " + "; ".join(f"{text[:45]} {n}" for text, n in shown)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("--kind", choices=["entity", "event"], default="entity")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chains = pd.read_csv(arguments.result / "chains.csv", low_memory=False).query(
        f"kind == '{arguments.kind}'"
    )
    mentions = pd.read_parquet(arguments.result / "mentions.parquet").groupby("chain")
    rest = chains[arguments.count :]
    drawn = rest.sample(min(arguments.count, len(rest)), random_state=arguments.seed)
    for heading, some in (("Leading", chains[: arguments.count]), ("At random", drawn)):
        print(heading)
        for number, chain in enumerate(some.itertuples(), start=1):
            print(number, describe(chain, mentions.get_group(chain.chain)))
