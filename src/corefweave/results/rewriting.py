"""Each text with its third-person pronouns replaced by names, for a search index or a reader."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from corefweave.components.entities import traits_of
from corefweave.components.groups import grouped, members_of
from corefweave.components.links import chains_of
from corefweave.components.state import State
from corefweave.documents import Document
from corefweave.results.describing import Descriptions
from corefweave.results.namesakes import without_clue
from corefweave.results.store.rows import rows_of
from corefweave.results.store.store import Store
from corefweave.storage.paging import paged_array
from corefweave.text.lang.base import Referent
from corefweave.text.quotations import quotation_numbers

LEAST_SCORE = 0.6  # of every link between a pronoun and a name

Edit = tuple[int, int, int, str]  # a mention, the span that goes, and its new words


def rewritten(store: Store) -> Iterator[Document]:
    """Each one's `replacements` say where a name now stands, and where its pronoun stood."""
    pronouns = store.replacements["mention"].to_numpy()
    edits = zip(
        store.document_of[pronouns].tolist(),
        store.chain_ids(store.chain_of[pronouns]),
        rows_of(store.replacements, "start", "end", "words"),
        strict=True,
    )
    by_document = grouped(edits, lambda edit: edit[0])
    for row, document in enumerate(store.inputs):
        text, done, replacements = "", 0, []
        for _, chain, (start, end, name) in by_document.get(row, ()):
            if start >= done:
                text += document.text[done:start]
                places = {"start": len(text), "end": len(text) + len(name), "chain": chain}
                replacements.append(places | {"original_start": start, "original_end": end})
                text, done = text + name, end
        content = {"text": text + document.text[done:], "replacements": replacements}
        yield Document.model_validate({"id": document.id, **content})


class Rewriter:
    """Quotations stay as they were said."""

    def __init__(self, state: State, chain_of: np.ndarray, described: Descriptions) -> None:
        self._collection, self._described = state.collection, described
        self._chain_of, count = chain_of.data, len(chain_of)
        self._columns = state.mention_attributes
        self._types = self._columns.get("chain_type", ())
        self._traits = traits_of(state) if self._types else None
        sure = state.links.loc[state.links.score >= LEAST_SCORE, ["first", "second"]]
        groups = paged_array(chains_of(sure, count))
        names = np.fromiter(filter(self._is_name, range(count)), int)
        self._groups, self._bearers = groups.data, members_of(names, chain_of[names])
        self._is_named = (np.bincount(groups[names], minlength=count) > 0).data
        self._referents: dict[int, Referent] = {}
        parts: dict[int, list[int]] = defaultdict(list)
        for whole, part in state.includes:
            parts[self._groups[whole]].append(part)
        joiner = f" {self._collection.language.conjunction} "
        self._wholes = {
            group: Referent(
                joiner.join(self._named_referent(n).name for n in sorted(ns)), None, True
            )
            for group, ns in parts.items()
            if len(ns) == 2 and all(self._is_named[self._groups[n]] for n in ns)
        }

    def edits(self, document: int) -> Iterator[Edit]:
        collection, run = self._collection, self._collection.document_sentences[document]
        text, first = collection.documents[document].text, 0
        quoted = quotation_numbers([collection.sentences[number].words for number in run])
        apostrophe = "’" if text.count("’") > text.count("'") else "'"
        for number in run:
            sentence = collection.sentences[number]
            in_single = _in_single_quotes(sentence.words)
            for mention in collection.sentence_mentions[number]:
                words, referent = collection.mentions[mention].words, self._referent_of(mention)
                is_quoted = quoted[first + words.start] or words.start in in_single
                if not referent or is_quoted or words.stop - words.start > 1:
                    continue
                found = collection.language.in_place_of(
                    sentence.words, words.start, referent, self._is_possessive(mention)
                )
                if found:
                    new, size = found[0].replace("'", apostrophe), found[1]
                    if sentence.words[words.start][0].isupper() and new.split()[0].islower():
                        new = new[0].upper() + new[1:]
                    span = sentence.offsets[words.start], sentence.ends[words.start + size - 1]
                    yield mention, *span, new
            first += len(sentence.words)

    def _referent_of(self, mention: int) -> Referent | None:
        group = self._groups[mention]
        if self._collection.mentions[mention].kind == "event" or self._is_name(mention):
            return None
        return self._named_referent(mention) if self._is_named[group] else self._wholes.get(group)

    def _named_referent(self, mention: int) -> Referent:
        if (chain := self._chain_of[mention]) not in self._referents:
            self._referents[chain] = self._referent(chain)
        return self._referents[chain]

    def _is_name(self, number: int) -> bool:
        if self._types:
            return bool(self._columns["name"][number]) and self._columns["type"][number] != "time"
        mention = self._collection.mentions[number]
        last = self._collection.mention_words(mention)[-1]
        is_capital = last[0].isupper() and mention.words.stop > 1
        return (
            mention.kind == "entity"
            and is_capital
            and not self._collection.language.is_pronoun(last)
        )

    def _referent(self, chain: int) -> Referent:
        """With an article if most of its names have one: "the Senate"."""
        label = self._described.chains["label"][self._described.numbers.searchsorted(chain)].as_py()
        if not self._traits:
            return Referent(label, None, False)
        kind = self._types[self._bearers[chain][0]]
        bearers = {number: self._traits[number] for number in self._bearers[chain]}
        articles = Counter(
            self._article_before(number, traits.core_start)
            for number, traits in bearers.items()
            if kind != "person" and traits.role != "modifier"  # "the Acme plant"
        )
        label = without_clue(label)
        article = max(articles, key=articles.__getitem__, default="")
        if article and label.split()[0].lower() != article:
            label = f"{article} {label}"
        plural = sum(traits.plural for traits in bearers.values())
        return Referent(label, kind, 2 * plural > len(bearers))

    def _article_before(self, mention: int, offset: int) -> str:
        sentence = self._collection.sentences[self._collection.mentions[mention].sentence]
        place = bisect_right(sentence.ends, offset)
        word = sentence.words[place - 1].lower() if place else ""
        return word if word in self._collection.language.articles else ""

    def _is_possessive(self, number: int) -> bool:
        """It opens a longer mention, or the ranker says so and a content word follows."""
        collection = self._collection
        mention = collection.mentions[number]
        others = (collection.mentions[n] for n in collection.sentence_mentions[mention.sentence])
        if any(
            m.words.start == mention.words.start and m.words.stop > mention.words.stop
            for m in others
        ):
            return True
        following = collection.sentences[mention.sentence].words[mention.words.stop :][:1]
        if self._traits and self._traits[number].role:
            return self._traits[number].role == "possessor" and any(map(str.isalnum, following))
        return any(map(collection.language.is_content, following))


def _in_single_quotes(words: Sequence[str]) -> range:
    """As British papers quote speech: from a mark at the start, or after a comma or a colon."""
    marks = [place for place, word in enumerate(words) if word == "'"]
    opening = next((n for n in marks if n == 0 or words[n - 1] in (",", ":")), None)
    return range(opening, marks[-1]) if opening is not None else range(0)
