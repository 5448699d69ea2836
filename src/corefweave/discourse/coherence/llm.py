"""Asking an instruction-tuned model for the bridge, as in the paper's Appendix F."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from corefweave.discourse.coherence.orders import Order
from corefweave.encoders.hub import architecture, model_folder
from corefweave.nn.devices import device, encoder_precision

# A small model cannot read a whole pool, nor be trusted to copy a sentence out of it.
OPTIONS = "ABCDE"

PROMPT = """Two sentences come from different news articles.
First sentence: {start}
Last sentence: {stop}
Which option, put between them, makes the most coherent text?
{options}
Answer with one letter."""


class Chooser:
    def __init__(self, name: str) -> None:
        import transformers  # slow to import

        self._has_encoder = architecture(name).get("is_encoder_decoder", False)
        family = "AutoModelForSeq2SeqLM" if self._has_encoder else "AutoModelForCausalLM"
        model = getattr(transformers, family).from_pretrained(model_folder(name), dtype="float32")
        self._model: Any = model.to(device()).eval()
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model_folder(name))
        self._letters = [self._tokenizer.encode(o, add_special_tokens=False)[-1] for o in OPTIONS]

    def paths(
        self, texts: Sequence[str], ends: np.ndarray, pools: np.ndarray, size: int
    ) -> list[Order]:
        """A search, as in `bridges`: the options whose letters the model finds likeliest."""
        paths = []
        for (start, stop), pool in zip(ends.tolist(), map(np.flatnonzero, pools), strict=True):
            options = "\n".join(
                f"{OPTIONS[n]}. {texts[row]}" for n, row in enumerate(pool.tolist())
            )
            odds = self._ask(PROMPT.format(start=texts[start], stop=texts[stop], options=options))
            paths.append((start, *pool[np.argsort(-odds[: len(pool)])[:size]].tolist(), stop))
        return paths

    @torch.no_grad()
    def _ask(self, prompt: str) -> np.ndarray:
        if self._tokenizer.chat_template:
            prompt = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": prompt}], add_generation_prompt=True, tokenize=False
            )
        inputs = self._tokenizer(prompt, return_tensors="pt", return_token_type_ids=False)
        if self._has_encoder:
            inputs["decoder_input_ids"] = torch.tensor(
                [[self._model.config.decoder_start_token_id]]
            )
        with encoder_precision():
            logits = self._model(**inputs.to(device())).logits
        return logits[0, -1, self._letters].float().cpu().numpy()
