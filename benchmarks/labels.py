"""Score the model-labelled chains of ECB+'s whole articles against those that people labelled.

Only the mentions that both have count, and only links inside a subtopic.
"""

from common import options, show, split_of

from corefweave.scoring.metrics import score_chains


def event_chains(documents):
    return {
        (d.id, m.start, m.end): (d.subtopic, m.chain)
        for d in documents
        for m in d.mentions
        if m.kind == "event"
    }


if __name__ == "__main__":
    data_dir = options(__doc__).parse_args().data_dir
    for split in ("train", "dev"):
        sides = [event_chains(split_of(c, split, data_dir)) for c in ("ecbplus", "ecbplus-whole")]
        shared = sides[0].keys() & sides[1].keys()
        scores = score_chains(*({key: side[key] for key in shared} for side in sides))
        show(split, {"mentions": len(shared), "conll": scores["conll"], "muc": scores["muc"]})
