"""Exporting the head rankers for a CPU."""

from corefweave.components.within.head_ranker.export import agreement, export_ranker, sample_text
from corefweave.components.within.head_ranker.onnx_reader import OnnxReader
from corefweave.components.within.head_ranker.torch_reader import TorchReader
from corefweave.errors import CorefweaveError
from corefweave.storage.files import rounded
from corefweave.text.collection import Collection
from corefweave.workflow.context import StageContext
from corefweave.workflow.graph import Stage
from corefweave.workflow.ranker_files import ranker_folder

TEXTS_TO_COMPARE = 30
LEAST_AGREEMENT = 80  # percent; rounding costs about one, and a faulty export most


@Stage(
    inputs="story_corpus fast_ranker accurate_ranker",
    settings="int8 fast_ranker accurate_ranker train_rankers",
    only_if={"fast_ranker": "train_rankers", "accurate_ranker": "train_rankers"},
    gpu=0,
    mem_mb=8000,
)
def int8_export(context: StageContext) -> None:
    """Export the rankers to ONNX in int8, and check that they decide as they do in torch."""
    held_out = Collection([d for d in context.documents() if d.split == "dev"][:TEXTS_TO_COMPARE])
    texts = [[held_out.sentences[n].words for n in run] for run in held_out.document_sentences]
    report: dict[str, dict[str, float]] = {}
    for effort in context.config.int8:
        source, settings = (
            ranker_folder(context, effort),
            getattr(context.config, f"{effort}_ranker"),
        )
        export_ranker(source, effort, settings, context.output)
        readers = TorchReader(source, effort, settings), OnnxReader(context.output, effort)
        report[effort] = shares = agreement(
            *readers, [text for text in texts if text] or [sample_text()]
        )
        if min(shares[kind] for kind in ("heads", "tags", "pointers")) < LEAST_AGREEMENT:
            raise CorefweaveError(
                f"In int8, the {effort} ranker makes too few of the same decisions: "
                f"{rounded(shares)} percent. Take {effort} out of the setting 'int8'."
            )
    context.report(report)
