"""Pretrained encoders in torch: to be trained, or frozen as a back end."""

import re
from collections.abc import Sequence
from threading import Lock
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn.functional import scaled_dot_product_attention

from corefweave.encoders.hub import SPLITTABLE, model_folder
from corefweave.encoders.interface import Encoded, Passage
from corefweave.encoders.tokenizer import Tokenizer
from corefweave.errors import CorefweaveError
from corefweave.nn.devices import device, encoder_dtype, encoder_precision, equal_batches, pad

# A text is padded by its own length alone, so its vectors are the same in any batch.
PADDING_STEPS = {"cpu": 4, "cuda": 64}  # a GPU wants few, large batches

_RESIZING = Lock()
_LAYER = re.compile(r"\blayers?\.(\d+)\.")


class Tokens(NamedTuple):
    ids: torch.Tensor  # [tokens], the two special tokens included
    words: torch.Tensor  # [words, 2]: each word's first token and the one after its last


class Marks(NamedTuple):
    """What is known of the tokens of some texts, besides their ids."""

    flags: Sequence[torch.Tensor]  # each [tokens, flags]; the first asks for global attention
    vectors: torch.Tensor | None  # [flags, width]: what each adds to a token's embedding


class Encoder(torch.nn.Module):
    """A frozen pretrained model with its tokenizer. `head` names a transformers auto class."""

    def __init__(self, name: str, *, head: str = "AutoModel") -> None:
        import transformers  # slow to import

        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # cuDNN plans its attention anew for each shape, and every batch has another.
        torch.backends.cuda.enable_cudnn_sdp(False)
        folder = model_folder(name)
        self.name = name
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model: Any = getattr(transformers, head).from_pretrained(folder, dtype=torch.float32)
        self.width: int = self.model.config.hidden_size
        self.depth: int = self.model.config.num_hidden_layers
        self.splittable = self.model.config.model_type in SPLITTABLE
        # RoBERTa and its kin keep two positions for padding.
        self.max_tokens: int = self.model.config.max_position_embeddings - 2
        self.to_tokens = Tokenizer(self.tokenizer.backend_tokenizer.to_str(), self.max_tokens)
        self.requires_grad_(False).eval().to(device())

    def tokenize(self, passages: Sequence[Sequence[Sequence[str]]]) -> list[Tokens]:
        """Tokenize passages, each a run of sentences, each a run of words."""
        return [Tokens(*map(torch.from_numpy, self.to_tokens(passage))) for passage in passages]

    def keep_lower(self, layers: int) -> None:
        """Drop the layers above, where the family allows it."""
        if layers > self.depth:
            raise CorefweaveError(f"{self.name} has {self.depth} layers, so no layer {layers}.")
        if self.splittable:
            del self.model.encoder.layer[layers:]

    def shrink(self, layers: int | None, tokens: int | None) -> None:
        """From now on it has only its lower layers, and reads shorter windows."""
        if layers and not self.splittable:
            raise CorefweaveError(f"{self.name} runs whole, so it cannot keep {layers} layers.")
        if layers:
            self.keep_lower(layers)
            self.depth = layers
        if tokens:
            self.max_tokens = self.to_tokens.max_tokens = min(tokens, self.max_tokens)

    def unfreeze_top(self, layers: int, adapter_rank: int) -> None:
        """Train the top layers: through LoRA adapters or, at rank 0, weight by weight."""
        top = {
            name: module
            for name, module in self.model.named_modules()
            if (number := _LAYER.search(name)) and int(number[1]) >= self.depth - layers
        }
        if not adapter_rank:
            for module in [self.model] if layers >= self.depth else top.values():
                module.requires_grad_(True)
            return
        import peft  # slow to import

        targets = [name for name, module in top.items() if isinstance(module, torch.nn.Linear)]
        adapters = peft.LoraConfig(
            r=adapter_rank, lora_alpha=2 * adapter_rank, target_modules=targets
        )
        peft.inject_adapter_in_model(adapters, self.model)
        for module in self.model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0  # slow on a CPU, and adapters are too small to need it

    def merge_adapters(self) -> None:
        """Fold the adapters into the weights, which is faster, once training is over."""
        for module in self.model.modules():
            if hasattr(module, "lora_A"):
                module.merge()

    def forward(
        self,
        texts: Sequence[torch.Tensor],
        layers: Sequence[int],
        marks: Marks | None = None,
    ) -> list[torch.Tensor]:
        """Each text's token ids as [tokens, layers, width].

        A text too long for the model is read in windows; none of it is cut off.
        """
        owners, windows = [], []
        for owner, ids in enumerate(texts):
            flags = marks.flags[owner] if marks else torch.zeros_like(ids)[:, None]
            rows = torch.column_stack([ids, flags])
            for inner in rows[1:-1].split(self.max_tokens - 2):
                owners.append(owner)
                windows.append(torch.cat([rows[:1], inner, rows[-1:]]))
        outputs, step = {}, PADDING_STEPS[device().type]
        sizes = [min(len(window) + -len(window) % step, self.max_tokens) for window in windows]
        for batch in equal_batches(sizes):
            rows, mask = pad([windows[index] for index in batch])
            missing = sizes[batch[0]] - mask.shape[1]
            rows, mask = (
                nn.functional.pad(rows, (0, 0, 0, missing)),
                nn.functional.pad(mask, (0, missing)),
            )
            ids, flags = rows[..., 0].masked_fill(~mask, self.tokenizer.pad_token_id), rows[..., 1:]
            inputs = {"input_ids": ids}
            if marks and marks.vectors is not None:
                embedded = self.model.get_input_embeddings()(ids)
                inputs = {"inputs_embeds": embedded + flags.float() @ marks.vectors}
            with encoder_precision():
                output = self._run({**inputs, "attention_mask": mask.long()}, flags[..., 0])
            states = torch.stack([output.hidden_states[layer].float() for layer in layers], dim=2)
            for index, row in zip(batch, states, strict=True):
                outputs[index] = row[: len(windows[index])]
        parts: list[list[torch.Tensor]] = [[] for _ in texts]
        for index, owner in enumerate(owners):
            parts[owner].append(outputs[index])
        return [
            torch.cat([pieces[0][:1], *(part[1:-1] for part in pieces), pieces[-1][-1:]])
            for pieces in parts
        ]

    def _run(self, inputs: dict[str, torch.Tensor], focus: torch.Tensor) -> Any:
        if self.model.config.model_type != "longformer":
            return self.model(**inputs, output_hidden_states=True)
        # It pads a text to its window. One of twice the text's length sees all of it too.
        attentions = [layer.attention.self for layer in self.model.encoder.layer]
        with _RESIZING:
            whole = self.model.config.attention_window
            sizes = [min(size, 2 * focus.shape[1]) for size in whole]
            try:
                self._set_windows(attentions, sizes if len(set(whole)) == 1 else whole)
                return self.model(**inputs, global_attention_mask=focus, output_hidden_states=True)
            finally:
                self._set_windows(attentions, whole)

    def _set_windows(self, attentions: Sequence[Any], sizes: Sequence[int]) -> None:
        self.model.config.attention_window = sizes
        for attention, size in zip(attentions, sizes, strict=True):
            attention.one_sided_attn_window_size = size // 2

    def run_layer(
        self, number: int, queries: torch.Tensor, context: torch.Tensor, bias: torch.Tensor
    ) -> torch.Tensor:
        """Layer `number` (from 0) of a splittable model, in which `queries` attend to `context`.

        `bias` is added to the attention logits, [batch, heads, queries, context].
        """
        layer = self.model.encoder.layer[number]
        attention = layer.attention.self
        heads = self.model.config.num_attention_heads
        with encoder_precision():
            projected = attention.query(queries), attention.key(context), attention.value(context)
            query, key, value = (p.unflatten(-1, (heads, -1)).transpose(1, 2) for p in projected)
            attended = scaled_dot_product_attention(query, key, value, bias.to(query.dtype))
            mixed = layer.attention.output(attended.transpose(1, 2).flatten(2), queries)
            return layer.output(layer.intermediate(mixed), mixed).float()


class TorchEncoder:
    """A `FrozenEncoder`."""

    def __init__(self, name: str, layers: Sequence[int]) -> None:
        self._encoder, self._layers = Encoder(name), layers
        self._encoder.keep_lower(layers[-1])
        self.width = self._encoder.width

    @staticmethod
    def precision() -> str:
        return encoder_dtype()

    def encode(self, passages: Sequence[Passage]) -> list[Encoded]:
        tokenized = self._encoder.tokenize(passages)
        states = self._encoder([tokens.ids for tokens in tokenized], self._layers)
        return [
            Encoded(vectors.half().cpu().numpy(), tokens.words.numpy())
            for tokens, vectors in zip(tokenized, states, strict=True)
        ]
