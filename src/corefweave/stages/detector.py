"""Train the mention detector, and score it on dev's fully annotated sentences."""

from corefweave.crossdoc.detector_training import sentences_of, train_detector
from corefweave.documents import KINDS
from corefweave.scoring.metrics import score_mentions
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench = Workbench(job)
    collection, vectors = bench.collection, bench.fast_vectors()
    detector = train_detector(collection, vectors, bench.vectors(), job.config.detector, bench.run)
    save_weights(detector, job.output / "detector.safetensors")

    found = detector.detect(collection, vectors, sentences_of(collection, "dev", annotated=True))
    gold = [collection.sites[site] for site in bench.sites_of("dev")]
    scores = {
        kind: score_mentions(
            {(site.document, *site.span) for site in gold if site.kind == kind},
            {(n, m.start, m.end) for n, own in enumerate(found) for m in own if m.kind == kind},
        )
        for kind in KINDS
    }
    job.report({"dev": scores})
