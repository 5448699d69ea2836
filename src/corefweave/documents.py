"""Documents and mentions: the vocabulary that every part shares."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_serializer, model_validator

from corefweave.errors import CorefweaveError, describe

Kind = Literal["event", "entity"]
KINDS: tuple[Kind, ...] = ("event", "entity")

SPLITS = ("train", "dev", "test")

Span = tuple[int, int]  # start, exclusive end
SpanAndKind = tuple[int, int, Kind]  # of a mention in its document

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


@dataclass(frozen=True)
class BareMentions(Sequence[Mention]):
    """Mentions that are only places, as a run finds them. As objects, each takes 600 bytes."""

    numbers: array  # for each: its start, its end, and its place in KINDS

    @classmethod
    def at(cls, places: Iterable[SpanAndKind]) -> Self:
        rows = ((start, end, KINDS.index(kind)) for start, end, kind in places)
        return cls(array("i", chain.from_iterable(rows)))

    def places(self) -> Iterator[SpanAndKind]:
        starts, ends, kinds = (self.numbers[column::3] for column in range(3))
        return zip(starts, ends, map(KINDS.__getitem__, kinds), strict=True)

    def __len__(self) -> int:
        return len(self.numbers) // 3

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        first = 3 * range(len(self))[index]
        start, end, kind = self.numbers[first : first + 3]
        return Mention(start=start, end=end, kind=KINDS[kind])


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

    @field_serializer("mentions", mode="wrap")
    def _as_objects(self, mentions: Sequence[Mention] | None, write: Callable) -> Any:
        return write(None if mentions is None else tuple(mentions))

    def is_annotated(self, offset: int) -> bool:
        return self.annotated is None or any(start <= offset < end for start, end in self.annotated)


def mention_places(document: Document) -> Iterable[SpanAndKind]:
    if isinstance(document.mentions, BareMentions):
        return document.mentions.places()
    return ((mention.start, mention.end, mention.kind) for mention in document.mentions or ())


def with_mentions_at(document: Document, places: Iterable[SpanAndKind]) -> Document:
    """At these places alone. Those that it came with stay as they are, and first."""
    wanted = set(places)
    given = () if isinstance(document.mentions, BareMentions) else document.mentions or ()
    kept = [mention for mention in given if (mention.start, mention.end, mention.kind) in wanted]
    new = BareMentions.at(sorted(wanted - {(m.start, m.end, m.kind) for m in kept}))
    return document.model_copy(update={"mentions": (*kept, *new) if kept or not new else new})


def with_more_mentions(document: Document, places: Iterable[SpanAndKind]) -> Document:
    return with_mentions_at(document, chain(mention_places(document), places))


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
