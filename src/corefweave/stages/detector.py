"""Train the mention detector on the fully annotated sentences, and score it on dev's."""

from corefweave.crossdoc.detector import annotated_sentences, train_detector
from corefweave.documents import KINDS
from corefweave.scoring.metrics import score_mentions
from corefweave.stages.job import Job
from corefweave.stages.workbench import Workbench
from corefweave.weights import save_weights


def build(job: Job) -> None:
    bench = Workbench(job)
    collection, vectors = bench.collection, bench.fast_vectors()
    detector = train_detector(collection, vectors, job.config.detector, bench.run)
    save_weights(detector, job.output / "detector.safetensors")

    found = detector.detect(collection, vectors, annotated_sentences(collection, "dev"))
    gold = [collection.sites[site] for site in bench.sites_of("dev")]
    scores = {
        kind: score_mentions(
            {(site.document, *site.span) for site in gold if site.kind == kind},
            {(n, m.start, m.end) for n, own in enumerate(found) for m in own if m.kind == kind},
        )
        for kind in KINDS
    }
    job.report({"dev": scores})
