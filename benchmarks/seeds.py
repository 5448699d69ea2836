"""Train the `fast` scorer under three seeds, and score each on ECB+ test.

It learns from gold mentions alone, as `bridged`'s did. All else is the model's own, its thresholds
included.
"""

import shutil
import tempfile
from pathlib import Path
from statistics import mean, stdev

from common import conll, options, show, split_of

from corefweave import Model
from corefweave.components.pairs.training import make_samples, train_scorer
from corefweave.components.subtopics.grouping import cluster_documents, make_blocks
from corefweave.config import ModelSettings
from corefweave.documents import KINDS
from corefweave.encoders.vectors import Vectors
from corefweave.model.description import read_description
from corefweave.model.pipeline import Pipeline
from corefweave.model.shipped import find_model
from corefweave.nn.training import Run
from corefweave.storage.files import cache_folder
from corefweave.text.collection import Collection


def main(scratch):
    arguments = options(__doc__).parse_args()
    train, test = (split_of("ecbplus", name, arguments.data_dir) for name in ("train", "test"))
    source = find_model(arguments.model or "bridged")
    description = read_description(source)
    settings, collection = ModelSettings(**description.settings), Collection(train)
    subtopics = cluster_documents(collection, settings.subtopics)
    blocks = make_blocks(collection, subtopics, settings.subtopics.block_mentions)
    encodings = [Vectors(collection, settings.fast_encoder, cache_folder() / "vectors")]
    samples = make_samples(collection, blocks, encodings)

    runs = []
    for seed in range(3):
        scorer = train_scorer(samples, settings.scorer, Run(seed), name="scorer")
        folder = shutil.copytree(source, scratch / str(seed))
        scorer.save(folder / "scorer-fast.safetensors")
        # Not through load(): the known answer is that of the weights that were replaced.
        runs.append(conll(test, Model(Pipeline(folder, description), None).resolve(test).documents))
        show(f"seed {seed}", runs[-1])
    for summary in (mean, stdev):
        show(summary.__name__, {kind: summary(run[kind] for run in runs) for kind in KINDS})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
