"""The measures by which a model is judged on real text, each with its protocol."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import comb
from typing import Any, NamedTuple

from corefweave.documents import KINDS, Document, Kind
from corefweave.scoring.aligned import aligned_chains, score_aligned, score_gap
from corefweave.scoring.detection import score_name_types, score_spans
from corefweave.scoring.metrics import Chains, ratio, score_chains, without_singletons
from corefweave.scoring.names import score_leading_names, score_toponyms
from corefweave.scoring.protocol import score
from corefweave.text.lang import ENGLISH

Documents = Sequence[Document]
_AUXILIARIES = re.compile(r"(?: (?:has|had|is|was|been|also))* ?")


class Measure(NamedTuple):
    corpus: str
    split: str
    from_raw_text: bool
    protocol: str
    score: Callable[[Documents, Documents], dict[str, Any]]
    language: str = "en"


def _gap(gold: Documents, predicted: Documents) -> dict[str, Any]:
    return score_gap(gold, predicted, ENGLISH)


def _within(gold: Documents, predicted: Documents) -> dict[str, Any]:
    """Links that leave a document are no part of these corpora."""
    key, response = aligned_chains(gold, predicted, "entity", ENGLISH)
    apart = {place: (place[0], chain) for place, chain in response.items()}
    return _brief(score_chains(without_singletons(key), without_singletons(apart)))


def _names(gold: Documents, predicted: Documents) -> dict[str, Any]:
    return score_chains(*aligned_chains(gold, predicted, "entity", ENGLISH))["b3"]


def _leading(_: Documents, predicted: Documents) -> dict[str, Any]:
    return score_leading_names(predicted, ENGLISH)


def _types(gold: Documents, predicted: Documents) -> dict[str, Any]:
    return score_name_types(gold, predicted, ENGLISH)


def _triggers(gold: Documents, predicted: Documents) -> dict[str, Any]:
    return score_spans(gold, predicted, "event", ENGLISH)


def _subjects(gold: Documents, predicted: Documents) -> dict[str, Any]:
    """A verb's subject is the labelled name just before it, so no parse of the model's counts."""
    subjects = defaultdict(list)
    by_id = {document.id: document for document in predicted}
    for document in gold:
        people = {
            _AUXILIARIES.match(document.text, name.end).end(): name.chain  # type: ignore[union-attr]
            for name in document.mentions or ()
        }
        for event in by_id[document.id].mentions or ():
            if event.kind == "event" and event.start in people:
                subjects[event.chain].append(people[event.start])
    pairs = sum(comb(len(names), 2) for names in subjects.values())
    same = sum(comb(n, 2) for names in subjects.values() for n in Counter(names).values())
    return {"pairs": pairs, "different": 100 * ratio(pairs - same, pairs)}


def _titles(gold: Documents, predicted: Documents) -> dict[str, Any]:
    """The names that have a Wikipedia title, which is their chain."""
    titled = [
        document.model_copy(
            update={
                "mentions": [
                    mention.model_copy(update={"chain": title})
                    for mention in document.mentions or ()
                    if (title := getattr(mention, "title", None))
                    and getattr(mention, "form", "") == "name"
                ]
            }
        )
        for document in gold
    ]
    return _names(titled, predicted)


def _given(gold: Documents, predicted: Documents) -> dict[str, Any]:
    report = score(gold, predicted)
    return {
        kind: _brief(report[kind]) | _link_precision(gold, predicted, kind)
        for kind in KINDS
        if kind in report
    }


def _raw(gold: Documents, predicted: Documents) -> dict[str, Any]:
    exact = score(gold, predicted, singletons="drop")
    return {
        kind: {
            "heads_aligned": score_aligned(gold, predicted, kind, ENGLISH)["conll"],
            "exact_spans": exact[kind]["conll"],
            **_link_precision(gold, predicted, kind),
        }
        for kind in KINDS
        if kind in exact
    }


def _whole(gold: Documents, predicted: Documents) -> dict[str, Any]:
    scores = score(gold, predicted, singletons="drop")["event"]
    links = {f"muc_{side}": scores["muc"][side] for side in ("recall", "precision")}
    return {"event": _brief(scores) | links}


def _brief(scores: dict[str, Any]) -> dict[str, float]:
    return {"conll": scores["conll"], **{m: scores[m]["f1"] for m in ("muc", "b3", "ceafe", "lea")}}


def _link_precision(gold: Documents, predicted: Documents, kind: Kind) -> dict[str, float]:
    """Of all the pairs of gold mentions that share a predicted chain."""
    key, response = aligned_chains(gold, predicted, kind, ENGLISH)
    both: Chains = {place: (key[place], response[place]) for place in key}
    right, made = (
        sum(comb(n, 2) for n in Counter(side.values()).values()) for side in (both, response)
    )
    return {"link_precision": 100 * ratio(right, made)}


_ALIGNED = "raw text, heads aligned"
_GIVEN = "gold mentions, singletons kept, predicted stories"
_RAW = "raw text, annotated sentences, no singletons, CoNLL F1"
_WHOLE = "model-labelled, every detected event given, no singletons, predicted stories"
_TYPES = f"{_ALIGNED}, the chain's type for names of people, organizations and places"
_ITEMS = f"{_ALIGNED}, B³ of names by Wikidata id"
_TOPONYMS = "raw text, toponyms that a detected mention ends with, B³ by GeoNames id"
_LEADING = "raw text, no labels, the 100 names that most documents have"
MEASURES = {
    "gap": Measure("gap", "dev", True, f"{_ALIGNED}, F1 of both decisions", _gap),
    "tne": Measure("tne", "dev", True, f"{_ALIGNED}, no singletons", _within),
    "gum": Measure(
        "gum-entities", "dev", True, f"{_ALIGNED}, nominal mentions, no singletons", _within
    ),
    "gum_titles": Measure(
        "gum-entities", "dev", True, f"{_ALIGNED}, B³ of names by Wikipedia title", _titles
    ),
    "gum_types": Measure("gum-entities", "dev", True, _TYPES, _types),
    "redocred_types": Measure("redocred", "test", True, _TYPES, _types),
    "ecbplus_dev_triggers": Measure(
        "ecbplus", "dev", True, "raw text, annotated sentences, exact spans", _triggers
    ),
    "bbc_names": Measure("bbc", "dev", True, f"{_ALIGNED}, B³ against rule-made labels", _names),
    "bbc_subjects": Measure(
        "bbc", "dev", True, "raw text, % of linked verbs after two people's names", _subjects
    ),
    "bbc_leading": Measure("bbc", "dev", True, _LEADING, _leading),
    "allsides_march": Measure("allsides", "dev", True, _LEADING, _leading),
    "allsides_october": Measure("allsides", "test", True, _LEADING, _leading),
    "lgl_dev": Measure("lgl", "dev", True, _TOPONYMS, score_toponyms),
    "lgl_test": Measure("lgl", "test", True, _TOPONYMS, score_toponyms),
    "ecbplus_dev": Measure("ecbplus", "dev", False, _GIVEN, _given),
    "ecbplus_dev_raw": Measure("ecbplus", "dev", True, _RAW, _raw),
    "ecbplus_test": Measure("ecbplus", "test", False, _GIVEN, _given),
    "ecbplus_test_raw": Measure("ecbplus", "test", True, _RAW, _raw),
    "ecbplus_whole_dev": Measure("ecbplus-whole", "dev", False, _WHOLE, _whole),
    "allsides_whole_dev": Measure("allsides-whole", "dev", False, _WHOLE, _whole),
    "allsides_whole_test": Measure("allsides-whole", "test", False, _WHOLE, _whole),
    "gvc_dev": Measure("gvc", "dev", False, _GIVEN, _given),
    "wec_test": Measure("wec", "test", False, _GIVEN, _given),
    "nerel": Measure("nerel", "dev", True, _ITEMS, _names, "ru"),
    "nerel_train": Measure("nerel", "train", True, _ITEMS, _names, "ru"),
    "demo": Measure("demo", "test", False, _GIVEN, _given),
    "demo_raw": Measure("demo", "test", True, _RAW, _raw),
}
