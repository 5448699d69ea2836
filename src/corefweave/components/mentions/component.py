"""Finding the mentions of the documents that came without any."""

from corefweave.components.base import Component, ModelFiles, Runtime
from corefweave.components.mentions.detector import Detector
from corefweave.components.state import State
from corefweave.config import DetectorSettings, Effort, EncoderSettings
from corefweave.documents import with_more_mentions


class MentionDetector(Component):
    unit = "document"
    adds = ("mentions",)

    def __init__(self, files: ModelFiles, effort: Effort) -> None:
        encoder = files.read("settings.fast_encoder", EncoderSettings)
        settings = files.read("settings.detector", DetectorSettings)
        self.encoders, self._detector = [encoder], Detector.load(files.folder, settings, encoder)

    def __call__(self, state: State, runtime: Runtime) -> State:
        collection, raw = state.collection, state.document_attributes["raw"]
        if not any(raw):
            return state
        sentences = [n for n, sentence in enumerate(collection.sentences) if raw[sentence.document]]
        vectors = runtime.vectors(collection, self.encoders[0])
        found = self._detector.detect(collection, vectors, sentences)
        return state.with_documents(
            with_more_mentions(d, ((m.start, m.end, m.kind) for m in new)) if is_raw else d
            for d, new, is_raw in zip(collection.documents, found, raw, strict=True)
        )
