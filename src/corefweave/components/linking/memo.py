"""Keeping the links of a finished block, so that a run resumes and added documents cost little."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from corefweave.storage.memo import remembered


def remembered_links(
    folder: Path | None, key: Any, mentions: Sequence[int], link: Callable[[], Iterable[Sequence]]
) -> list[tuple]:
    """Links are kept by their places among the mentions, which other documents do not change."""
    places = {mention: place for place, mention in enumerate(mentions)}
    rows = remembered(
        folder, key, lambda: [(places[a], places[b], *rest) for a, b, *rest in link()]
    )
    return [
        (mentions[a], mentions[b], *(tuple(v) if isinstance(v, list) else v for v in rest))
        for a, b, *rest in rows
    ]
