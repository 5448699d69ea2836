"""Documents and mentions: the vocabulary that every part shares."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from corefweave.errors import CorefweaveError, describe

Kind = Literal["event", "entity"]
KINDS: tuple[Kind, ...] = ("event", "entity")

SPLITS = ("train", "dev", "test")

Span = tuple[int, int]  # start, exclusive end

MAX_CHARACTERS = 2_000_000


class _Record(BaseModel):
    # Keys that are not declared belong to the user, and pass through.
    model_config = ConfigDict(extra="allow", frozen=True, coerce_numbers_to_str=True)


class Mention(_Record):
    """The words `text[start:end]`, which refer to an event or an entity."""

    start: int
    end: int
    kind: Kind
    chain: str | None = None


BARE_KEYS = {"start", "end", "kind"}  # a set for each mention would double its size


@lru_cache(maxsize=1 << 18)
def bare_mention(span: Span, kind: Kind) -> Mention:
    """Documents share these, as each takes 300 bytes."""
    return Mention.model_construct(BARE_KEYS, start=span[0], end=span[1], kind=kind)


class Document(_Record):
    """A text with, where they are known, its mentions and sentences."""

    id: str
    text: str
    mentions: tuple[Mention, ...] | None = None
    sentences: tuple[Span, ...] | None = None
    annotated: tuple[Span, ...] | None = None  # the spans inside which `mentions` is complete
    includes: dict[str, tuple[str, ...]] | None = None  # split antecedents: "they" to its parts
    split: str | None = None

    @model_validator(mode="after")
    def _check_spans(self) -> Self:
        size = len(self.text)
        if size > MAX_CHARACTERS:
            raise ValueError(f"the text has {size:,} characters; the limit is {MAX_CHARACTERS:,}")
        mentions = [(mention.start, mention.end) for mention in self.mentions or ()]
        for start, end in (*mentions, *(self.sentences or ()), *(self.annotated or ())):
            if not 0 <= start <= end <= size:
                raise ValueError(f"the span {start}-{end} is not within the {size} characters")
        for start, end in mentions:
            if not self.text[start:end].strip():
                raise ValueError(f"the mention at {start}-{end} is blank")
        return self

    def is_annotated(self, offset: int) -> bool:
        return self.annotated is None or any(start <= offset < end for start, end in self.annotated)


def check_unique_ids(documents: Iterable[Document]) -> None:
    for name, count in Counter(document.id for document in documents).most_common(1):
        if count > 1:
            raise CorefweaveError(f"{count} documents have the id {name!r}; give each its own.")


def as_documents(items: Iterable[str | Document]) -> list[Document]:
    """A plain text gets its place in the list as its id."""
    if isinstance(items, str | Document):
        raise CorefweaveError("Give a list of texts or documents, even if there is only one.")
    documents = []
    for number, item in enumerate(items):
        try:
            documents.append(
                item if isinstance(item, Document) else Document(id=str(number), text=item)
            )
        except ValidationError as error:
            raise CorefweaveError(f"Document {number}: {describe(error)}.") from error
    return documents
