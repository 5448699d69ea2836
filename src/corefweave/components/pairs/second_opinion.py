"""Checking `accurate` against `fast`, whose scorer holds up better on strange text."""

import pandas as pd

from corefweave.components.linking.linkage import backbone
from corefweave.components.links import join_links
from corefweave.documents import KINDS
from corefweave.storage.progress import log
from corefweave.text.collection import Collection

LEAST_LINKS = 200  # of a kind in a block; with fewer, the two counts differ by chance
LEAST_SHARE = 0.9  # of those of `fast`


def with_missed_links(
    collection: Collection, accurate: pd.DataFrame, fast: pd.DataFrame
) -> pd.DataFrame:
    """On strange text all the accurate scores sink: its links are still right, but too few."""

    def of_kind(links: pd.DataFrame, kind: str) -> pd.DataFrame:
        return links.loc[[collection.mentions[n].kind == kind for n in links["first"]]]

    for kind in KINDS:
        made, offered = of_kind(accurate, kind), of_kind(fast, kind)
        if len(offered) >= LEAST_LINKS and len(made) < LEAST_SHARE * len(offered):
            log.warning(
                "On this text, `accurate` makes %d links between %s mentions where `fast` makes "
                "%d, so the links of both are kept. Give --threshold to have its own alone.",
                len(made),
                kind,
                len(offered),
            )
            both = join_links([accurate, offered]).drop_duplicates(["first", "second"])
            accurate = backbone(both, -both.index.to_numpy())
    return accurate
