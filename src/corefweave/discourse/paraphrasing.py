"""Rewording a document's labelled sentences with a generator, and finding their mentions again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

import torch

from corefweave.config import ParaphraseSettings
from corefweave.documents import Document, Mention
from corefweave.encoders.hub import model_folder
from corefweave.nn.devices import device, encoder_precision, length_batches
from corefweave.storage.progress import progress
from corefweave.text.collection import Collection, MentionSpan
from corefweave.text.lang import Language

LEAST_FOUND = 0.5  # of a sentence's mentions; with fewer, it says something else
MOST_EXTRA_WORDS = 1  # in what replaces a mention


class Paraphraser:
    """Any model from text to text, such as BART or T5."""

    def __init__(self, settings: ParaphraseSettings, seed: int) -> None:
        import transformers  # slow to import

        folder, self._settings = model_folder(str(settings.generator)), settings
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype="float32")
        self._model: Any = model.to(device()).eval()
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        torch.manual_seed(seed)

    def __call__(self, sentences: Sequence[str]) -> list[str]:
        prompts = [self._settings.prefix + sentence for sentence in sentences]
        lengths = [len(ids) for ids in self._tokenizer(prompts, truncation=True)["input_ids"]]
        reworded: dict[int, str] = {}
        for batch in progress(length_batches(lengths), "Paraphrasing"):
            reworded.update(zip(batch, self._sample([prompts[n] for n in batch]), strict=True))
        return [reworded[number] for number in range(len(prompts))]

    @torch.no_grad()
    def _sample(self, prompts: Sequence[str]) -> list[str]:
        inputs = self._tokenizer(prompts, padding=True, truncation=True, return_tensors="pt")
        most = inputs["input_ids"].shape[1] + 10
        with encoder_precision():
            ids = self._model.generate(
                **inputs.to(device()), do_sample=True, top_p=0.9, min_length=0, max_new_tokens=most
            )
        return self._tokenizer.batch_decode(ids, skip_special_tokens=True)


def paraphrased(
    documents: Sequence[Document], reword: Callable[[Sequence[str]], list[str]], copies: int
) -> Iterator[Document]:
    """Each copy has the sentences that changed and kept their mentions, in the same chains."""
    collection = Collection(documents)
    numbers = [number for number, inside in enumerate(collection.sentence_mentions) if inside]
    originals, chains = list(map(collection.sentence_text, numbers)), collection.gold_chains()
    for copy in range(1, copies + 1) if numbers else ():
        reworded = dict(zip(numbers, reword(originals), strict=True))
        for document, run in zip(collection.documents, collection.document_sentences, strict=True):
            labelled = {number: reworded[number] for number in run if number in reworded}
            if (changes := _with_mentions(collection, chains, labelled))["mentions"]:
                name = f"{document.id} paraphrase {copy}"
                # Not `annotated`: a mention that was lost would teach a detector that it is none.
                unknown = {"includes": None, "annotated": ()}
                yield document.model_copy(update={"id": name, **changes, **unknown})


def _with_mentions(
    collection: Collection, chains: Sequence[str | None], reworded: Mapping[int, str]
) -> dict[str, Any]:
    """A document's text, sentences and mentions, from the new wordings of some sentences."""
    text, mentions, spans = "", [], []
    for number, new in reworded.items():
        inside, old = collection.sentence_mentions[number], collection.sentences[number].words
        places = _Alignment(old, new, collection.language)
        found = {n: span for n in inside if (span := places.find(collection.mentions[n]))}
        if places.is_changed and len(found) >= LEAST_FOUND * len(inside):
            mentions += [
                Mention(
                    start=len(text) + start,
                    end=len(text) + end,
                    kind=collection.mentions[n].kind,
                    chain=chains[n],
                )
                for n, (start, end) in found.items()
            ]
            spans.append((len(text), len(text) + len(new)))
            text += f"{new}\n"
    return {"text": text, "sentences": tuple(spans), "mentions": tuple(mentions)}


class _Alignment:
    def __init__(self, old: Sequence[str], text: str, language: Language) -> None:
        self._spans = language.find_words(text)
        self._old = list(map(language.lemma, old))
        self._new = [language.lemma(text[start:end]) for start, end in self._spans]
        self._edits = SequenceMatcher(None, self._old, self._new, autojunk=False).get_opcodes()
        self.is_changed = self._old != self._new

    def find(self, mention: MentionSpan) -> tuple[int, int] | None:
        """Where its words stayed or moved to or, failing that, what took exactly their place."""
        first, stop = mention.words.start, mention.words.stop
        words, size = self._old[first:stop], stop - first
        moved = [n for n in range(len(self._new)) if self._new[n : n + size] == words]
        for edit, old_first, old_stop, new_first, new_stop in self._edits:
            if edit == "equal" and old_first <= first and stop <= old_stop:
                return self._span(new_first + first - old_first, size)
            is_replaced = edit == "replace" and (old_first, old_stop) == (first, stop)
            if is_replaced and not moved and new_stop - new_first <= size + MOST_EXTRA_WORDS:
                return self._span(new_first, new_stop - new_first)
        return self._span(moved[0], size) if len(moved) == self._old.count(words[0]) == 1 else None

    def _span(self, first: int, size: int) -> tuple[int, int]:
        return self._spans[first][0], self._spans[first + size - 1][1]
