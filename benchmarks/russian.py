"""Time `corefweave resolve --lang ru` on RuCoCo test, from raw text and a cold cache.

The baseline is what any system on xlm-roberta-base pays: one float32 pass of all its layers over
each paragraph. It is timed on a sample.
"""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import options, show, split_of, workspace

from corefweave import Document, read_documents, score
from corefweave.encoders.torch_backend import Encoder
from corefweave.model.known_answer import write_known_answer
from corefweave.model.shipped import shipped_model
from corefweave.nn.devices import without_bfloat16
from corefweave.storage.files import read_json, write_json
from corefweave.text.collection import Collection
from corefweave.text.lang import language

EVERY = 10  # paragraphs, for each in the sample


def with_backend(backend, folder):
    shutil.copytree(shipped_model("ru"), folder)
    description = read_json(folder / "model.json")
    description["settings"]["document_encoder"]["backend"] = backend
    write_json(folder / "model.json", description)
    write_known_answer(folder)
    return folder


def baseline_seconds(raw):
    collection, encoder = Collection(raw, language("ru")), Encoder("FacebookAI/xlm-roberta-base")
    sample = [[collection.sentences[s].words for s in p] for p in collection.paragraphs[::EVERY]]
    started = time.perf_counter()
    with without_bfloat16():
        encoder([tokens.ids for tokens in encoder.tokenize(sample)], [encoder.depth])
    return (time.perf_counter() - started) * EVERY


if __name__ == "__main__":
    gold = split_of("rucoco", "test", options(__doc__).parse_args().data_dir)
    raw = [Document(id=document.id, text=document.text) for document in gold]
    baseline = baseline_seconds(raw)
    for backend in ("torch", "int8"):
        with (
            TemporaryDirectory() as scratch,
            workspace(with_backend(backend, Path(scratch, "model"))) as space,
        ):
            space.resolve([Document(id="a", text="Он ушёл.")])  # the export is made once
            cost = space.resolve(raw)
            report = score(gold, read_documents(space.output / "documents.jsonl"))["entity"]
        speed = {
            "documents_per_second": len(raw) / cost["seconds"],
            "times_the_encoder_alone": baseline / cost["seconds"],
        }
        show(backend, cost | speed | {k: v["f1"] for k, v in report.items() if "rucoco" in k})
