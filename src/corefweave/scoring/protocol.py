"""Scoring documents or CoNLL files: what is compared, and the record of how."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from corefweave.documents import KINDS, Document, Kind, check_unique_ids
from corefweave.errors import CorefweaveError
from corefweave.formats.conll import read_mentions, split_documents
from corefweave.scoring.heads import matched_by_head
from corefweave.scoring.metrics import Chains, score_chains, score_mentions, without_singletons
from corefweave.scoring.rucoco import score_rucoco

Singletons = Literal["keep", "drop"]


def score(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    *,
    singletons: Singletons = "keep",
    match: Literal["exact", "head"] = "exact",
) -> dict[str, Any]:
    """Scores for each kind that the gold has, with the whole collection as one document."""
    check_unique_ids(gold)
    check_unique_ids(predicted)
    by_id = {document.id: document for document in gold}
    _check_aligned({d.id: d.text for d in gold}, {d.id: d.text for d in predicted}, "text")
    if match not in ("exact", "head"):
        raise CorefweaveError(f"match must be 'exact' or 'head', not {match!r}.")
    if match == "head":
        predicted = [matched_by_head(by_id[document.id], document) for document in predicted]
    sides = {
        kind: (_chains(gold, by_id, kind, "gold"), _chains(predicted, by_id, kind, "predicted"))
        for kind in KINDS
    }
    partial = any(document.annotated is not None for document in gold)
    region = "annotated spans" if partial else "whole text"
    report = _report(sides, singletons, scope="the collection as one document", region=region)
    report["protocol"] |= {"match": "heads"} if match == "head" else {}
    if "entity" in report and any(document.includes is not None for document in gold):
        report["entity"] |= score_rucoco(gold, predicted)
    return report


def score_conll(
    gold: Path, predicted: Path, *, kind: Kind, singletons: Singletons = "keep"
) -> dict[str, Any]:
    """As the reference scorer does it, no chain crosses a `#begin document`."""
    files = [(path, split_documents(path)) for path in (gold, predicted)]
    lengths = [{name: len(lines) for name, lines in file.items()} for _, file in files]
    _check_aligned(lengths[0], lengths[1], "number of tokens")
    key, response = (
        {
            (name, span): (name, chain)
            for name, lines in file.items()
            for span, chain in read_mentions(lines, f"{path}, document {name!r}").items()
        }
        for path, file in files
    )
    return _report(
        {kind: (key, response)}, singletons, scope="each CoNLL document", region="whole text"
    )


def _check_aligned(gold: dict[str, Any], predicted: dict[str, Any], compared: str) -> None:
    for name in sorted(gold.keys() ^ predicted.keys()):
        side = "gold" if name in gold else "predicted"
        raise CorefweaveError(
            f"Document {name!r} is only on the {side} side. Both must hold the same documents."
        )
    for name in gold:
        if gold[name] != predicted[name]:
            raise CorefweaveError(
                f"The {compared} of document {name!r} differs between gold and predicted, "
                "so their mentions cannot be compared."
            )


def _chains(
    documents: Sequence[Document], gold: dict[str, Document], kind: Kind, side: str
) -> Chains:
    chains: dict[tuple[str, int, int], str] = {}
    for document in documents:
        for mention in document.mentions or ():
            if mention.kind != kind:
                continue
            if mention.chain is None:
                raise CorefweaveError(
                    f"The {side} mention at {mention.start}-{mention.end} of {document.id!r} has "
                    "no chain. To be scored, even a singleton needs one."
                )
            if gold[document.id].is_annotated(mention.start):
                chains.setdefault((document.id, mention.start, mention.end), mention.chain)
    return chains


def _report(
    sides: dict[Kind, tuple[Chains, Chains]], singletons: Singletons, **protocol: str
) -> dict[str, Any]:
    if singletons not in ("keep", "drop"):
        raise CorefweaveError(f"singletons must be 'keep' or 'drop', not {singletons!r}.")
    sides = {kind: (key, response) for kind, (key, response) in sides.items() if key}
    if not sides:
        raise CorefweaveError("The gold side has no mentions, so there is nothing to score.")
    report: dict[str, Any] = {
        kind: score_chains(*(map(without_singletons, pair) if singletons == "drop" else pair))
        for kind, pair in sides.items()
    }
    same_mentions = all(key.keys() == response.keys() for key, response in sides.values())
    for kind, (key, response) in () if same_mentions else sides.items():
        report[kind]["mentions"] = score_mentions(key.keys(), response.keys())
    mentions = "gold" if same_mentions else "predicted"
    report["protocol"] = {"mentions": mentions, "singletons": singletons, **protocol}
    if unlinked := [kind for kind, (key, _) in sides.items() if not without_singletons(key)]:
        report["protocol"]["note"] = (
            f"the gold has no {' or '.join(unlinked)} links, so MUC is 0/0, which the reference "
            "scorer counts as 0, and even a perfect response has a CoNLL score of at most 66.67"
        )
    return report
