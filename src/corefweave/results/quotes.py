"""Who said what: each direct quotation and each turn of a transcript, with its speaker."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corefweave.components.entities import Traits, traits_of
from corefweave.components.state import State
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.formats.xlsx import Table
from corefweave.results.speakers import Speakers
from corefweave.results.store.rows import rows_at, rows_of
from corefweave.results.store.store import Store
from corefweave.text.collection import Collection
from corefweave.text.quotations import find_quotations

LEAST_WORDS = 3  # fewer are mostly a term or a title
LONGEST_TITLE = 12  # words
LEAST_TURNS = 2
LEAST_LABELLED = 0.25  # of a transcript's paragraphs
COLUMNS = "speaker speaker_id document date start end quote".split()


class Quote(NamedTuple):
    speaker: int  # a mention
    start: int  # without the quotation marks
    end: int


def find_quotes(state: State, order: Sequence[int]) -> Iterator[Quote]:
    """In the documents of that `order`. Only a model that gives grammatical roles finds any."""
    if "chain_type" not in state.mention_attributes:
        return
    traits, chains = traits_of(state), state.chains()
    is_telling = np.fromiter(map("pronoun".__ne__, state.mention_attributes["form"]), bool)
    is_known = np.bincount(chains, is_telling) > 0
    for number in order:
        quotes = _Speech(state.collection, traits, number).quotes()
        yield from (quote for quote in quotes if is_known[chains[quote.speaker]])


def quotes_by_date(store: Store) -> pa.Table:
    return store.quotes.take(store.in_order_of_date(store.quotes["speaker"].to_numpy()))


def quote_table(store: Store) -> Table:
    quotes = quotes_by_date(store)
    speakers = quotes["speaker"].to_numpy()
    found = zip(
        rows_at(store.chains, store.chain_of[speakers], "label", "id"),
        store.document_of[speakers].tolist(),
        rows_of(quotes, "start", "end"),
        strict=True,
    )
    rows = (
        (
            *chain,
            store.inputs[row].id,
            store.dates[row],
            *span,
            store.inputs[row].text[slice(*span)],
        )
        for chain, row, span in found
    )
    return COLUMNS, rows


class _Speech:
    def __init__(self, collection: Collection, traits: Sequence[Traits], number: int) -> None:
        self._text, self._traits = DocumentWords(collection, number), traits
        mentions = collection.document_mentions[number]
        self._entities, self._events = (
            {traits[n].head: n for n in mentions if collection.mentions[n].kind == kind}
            for kind in ("entity", "event")
        )

    def quotes(self) -> list[Quote]:
        if not ({'"', "'", ":"} & {*self._text.words}):
            return []
        turns = list(self._turns())
        in_turns = {word for _, words in turns for word in words}
        quoted = (found for found in self._quotations() if found[1][0] not in in_turns)
        return [
            Quote(speaker, *self._text.span(words[0], words[-1]))
            for speaker, words in sorted([*turns, *quoted], key=lambda found: found[1][0])
        ]

    def _turns(self) -> Iterator[tuple[int, range]]:
        """A label in an article is a caption's or a link's, so the text must be full of them."""
        text, turns = self._text, []
        for turn in (turn for turn in text.turns if turn.speech):
            inside = (self._entities.get(text.starts[word]) for word in turn.label)
            people = [n for n in inside if n is not None and self._traits[n].type == "person"]
            turns += [(speaker, turn.speech) for speaker in people[:1]]
        if len(turns) >= LEAST_TURNS and len(text.turns) >= LEAST_LABELLED * len(text.paragraphs):
            yield from turns

    def _quotations(self) -> Iterator[tuple[int, range]]:
        text = self._text
        found = find_quotations(text.words, text.marks(), text.sentence_of, text.paragraphs)
        speakers = Speakers(text, self._traits, self._entities, self._events, found)
        last: dict[int, int] = {}  # who speaks at the end of each sentence
        for words in found:
            first, final = (text.sentence_of[word] for word in (words[0], words[-1]))
            speaker = speakers.beside(words)
            if speaker is None and speakers.is_sentence(words):
                speaker = last.get(first - 1, speakers.in_sentence(first - 1))
            if speaker is not None:
                last[final] = speaker
                if self._is_speech(text.words[words.start : words.stop]):
                    yield speaker, words

    def _is_speech(self, words: Sequence[str]) -> bool:
        """Not a term, nor the title of a book or a programme."""
        spoken = [word for word in words if word[0].isalnum()]
        language = self._text.language
        small = language.small_words | language.prepositions | {"a", "an"}
        is_title = len(spoken) < LONGEST_TITLE and all(w.istitle() or w in small for w in spoken)
        return len(spoken) >= LEAST_WORDS and not is_title
