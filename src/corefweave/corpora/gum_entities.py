"""GUM's entities (Zeldes 2017), described by its gold dependencies as the head ranker wants them.

Its verbs come as event mentions, for their roles and arguments. They have no chains.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from corefweave.corpora.corpus import Corpus, by_split
from corefweave.corpora.gum import CORPUS as TREEBANK
from corefweave.corpora.gum import layers
from corefweave.corpora.tokenised import lay_out
from corefweave.documents import Document, Mention, Span
from corefweave.formats.conllu import Bracket, Token, read_brackets, read_sentences

TYPES = ("person", "organization", "place", "time", "event")  # any other is a thing
ROLES = {
    relation: role
    for role, relations in {
        "subject": "nsubj nsubj:outer obl:agent",
        "passive subject": "nsubj:pass",
        "object": "obj iobj",
        "oblique": "obl obl:unmarked",
        "possessor": "nmod:poss",
        "modifier": "compound amod nmod:desc flat nummod",
        "complement": "nmod nmod:unmarked",
        "apposition": "appos",
        "conjunct": "conj",
        "reported clause": "ccomp",
        "open clause": "xcomp",
        "adverbial clause": "advcl",
        "relative clause": "acl acl:relcl",
        "main clause": "root parataxis",
    }.items()
    for relation in relations.split()
}
AGENTS = ("nsubj", "nsubj:xsubj", "obl:agent", "nmod:poss", "nmod:by")
PATIENTS = ("obj", "nsubj:pass", "nsubj:pass:xsubj", "nmod:of")
NAME_PARTS = ("flat", "compound", "amod", "nmod", "nmod:poss", "nmod:desc", "conj", "nummod", "dep")
INSIDE_NAMES = ("ADP", "CCONJ", "DET", "PART", "PUNCT", "NUM", "SYM")


def read(archive: Path) -> list[Document]:
    return [
        _document(name, split, list(read_sentences(conllu)))
        for name, split, conllu in layers(archive, "dep/{}.conllu")
    ]


def _document(name: str, split: str, sentences: Sequence[Sequence[Token]]) -> Document:
    layout = lay_out(
        (number, (number, index), token.form)
        for number, tokens in enumerate(sentences)
        for index, token in enumerate(tokens)
    )
    mentions: list[Mention] = []
    for number, tokens in enumerate(sentences):
        spans = [layout.tokens[number, index] for index in range(len(tokens))]
        mentions += _Parse(tokens, spans).mentions(name)
    record = {
        "id": name,
        "text": layout.text,
        "mentions": mentions,
        "sentences": list(layout.sentences.values()),
        "split": split,
        "genre": name.split("_")[1],
        "complete": ["entity"],
    }
    return Document.model_validate(record)


class _Parse:
    def __init__(self, tokens: Sequence[Token], spans: Sequence[Span]) -> None:
        self.tokens, self.spans = tokens, spans

    def mentions(self, document: str) -> Iterator[Mention]:
        brackets = list(read_brackets(token.entities for token in self.tokens))
        for bracket in brackets:
            if keys := self._entity(bracket, brackets):
                start, end = self.spans[bracket.first][0], self.spans[bracket.last][1]
                chain = f"{document}/{bracket.fields[0]}"
                yield Mention(start=start, end=end, kind="entity", chain=chain, **keys)
        for index, token in enumerate(self.tokens):
            if token.upos == "VERB":
                keys = {
                    "head": self._offset(index),
                    "mood": self._mood(index),
                    **self._roles(index),
                }
                yield Mention(
                    start=self.spans[index][0], end=self.spans[index][1], kind="event", **keys
                )

    def _entity(self, bracket: Bracket, others: Sequence[Bracket]) -> Mapping[str, Any] | None:
        """Nothing for a clause, which GUM also lets pronouns refer to."""
        root = self._root(bracket)
        token, kind = self.tokens[root], bracket.fields[1]
        is_nominal = token.upos in ("NOUN", "PROPN", "PRON", "NUM", "SYM", "DET", "X")
        is_clause = any(bracket.first <= child for child in self._children(root, "cop", "nsubj"))
        if is_clause or not (is_nominal or self._children(root, "det")):
            return None
        head = first = last = self._head(root, bracket)
        form = "pronoun" if token.upos == "PRON" else "noun"
        conjunctions = [
            conjunction
            for conjunct in self._children(root, "conj")
            for conjunction in self._children(conjunct, "cc")
            if conjunction < bracket.last
        ]
        if conjunctions and any(
            o.last < conjunctions[-1] and self._root(o) == root for o in others
        ):
            head, form = conjunctions[-1], "coordination"
            first, last = root, self._head(self.tokens[head].head)
        elif token.upos == "PROPN":
            form, (first, last) = "name", self._name(root, bracket, kind == "person")
        elif self.tokens[head].upos == "PROPN":  # "spokeswoman Julie Hahn"
            form, first = "name", self._children(root, "flat")[0]
        return {
            "head": self._offset(head),
            "type": kind if kind in TYPES else "thing",
            "form": form,
            "plural": form == "coordination" or "Number=Plur" in token.features,
            "core_start": self.spans[first][0],
            "core_end": self.spans[last][1] - 1,
            "title": bracket.fields[7] if bracket.fields[7:] else None,
            **(self._roles(root) if form != "coordination" else {}),
        }

    def _root(self, bracket: Bracket) -> int:
        inside = range(bracket.first, bracket.last + 1)
        tops = [n for n in inside if self.tokens[n].head == n or self.tokens[n].head not in inside]
        return next((n for n in tops if self.tokens[n].upos not in ("PUNCT", "ADP")), tops[0])

    def _head(self, index: int, within: Bracket | None = None) -> int:
        """The last word of a flat name, which is the one that later mentions repeat."""
        parts = [n for n in self._children(index, "flat") if not within or n <= within.last]
        return max([index, *(self._head(part, within) for part in parts)])

    def _offset(self, index: int) -> int:
        """Of the token's last letter, since it may be cut into several words."""
        letters = [
            place for place, letter in enumerate(self.tokens[index].form) if letter.isalnum()
        ]
        return self.spans[index][0] + max(letters, default=0)

    def _name(self, root: int, bracket: Bracket, is_person: bool) -> tuple[int, int]:
        if is_person and self._children(root, "flat"):
            return root, self._head(root, bracket)
        parts = [root]
        for part in parts:  # grows as it goes
            parts += [
                child
                for child in self._children(part, *NAME_PARTS)
                if bracket.first <= child <= bracket.last
                and (
                    self.tokens[child].xpos.startswith("NNP")
                    or self.tokens[child].relation == "flat"
                )
                and not (is_person and self.tokens[child].relation != "amod")
            ]

        def reach(step: int) -> int:
            end = place = root
            while bracket.first <= (place := place + step) <= bracket.last:
                token = self.tokens[place]
                if place in parts:
                    end = place
                elif token.upos not in INSIDE_NAMES or token.form in ",(":
                    break
            return end

        return reach(-1), max(reach(1), self._head(root, bracket))

    def _roles(self, index: int) -> dict[str, Any]:
        token, head_word = self.tokens[index], self._head(index)
        agent, patient = (self._argument(index, relations) for relations in (AGENTS, PATIENTS))
        if token.relation == "acl" and token.xpos == "VBN" and patient is None:
            patient = token.head  # "a man arrested on Monday"
        elif token.relation == "acl" and token.xpos == "VBG" and agent is None:
            agent = token.head
        elif token.relation == "advcl" and token.xpos in ("VBG", "VB") and agent is None:
            agent = self._argument(token.head, ("nsubj", "nsubj:pass"))  # "struck, killing two"
        targets = {"governor": token.head, "agent": agent, "patient": patient}
        return {
            "role": ROLES.get(token.relation, "other"),
            **{
                k: self._offset(head_word if n is None else self._head(n))
                for k, n in targets.items()
            },
        }

    def _argument(self, index: int, relations: Sequence[str]) -> int | None:
        return next(
            (
                number
                for number, token in enumerate(self.tokens)
                if any((index, relation) in token.enhanced for relation in relations)
            ),
            None,
        )

    def _mood(self, index: int) -> str:
        token = self.tokens[index]
        helpers = [self.tokens[n] for n in self._children(index, "aux", "advmod", "mark")]
        if any(helper.lemma in ("not", "never") for helper in helpers):
            return "negated"
        if any(h.xpos in ("MD", "TO") or h.lemma in ("if", "unless", "whether") for h in helpers):
            return "unreal"
        shares = token.relation == "conj" and not self._children(
            index, "nsubj", "nsubj:pass", "aux"
        )
        return self._mood(token.head) if shares and token.xpos == "VB" else "asserted"

    def _children(self, index: int, *relations: str) -> list[int]:
        return [
            number
            for number, token in enumerate(self.tokens)
            if token.head == index != number and token.relation in relations
        ]


CORPUS = Corpus(
    "gum-entities",
    read,
    [file._replace(folder=TREEBANK.name) for file in TREEBANK.files],
    by_split(["documents", "entity mentions"], train=[177, 48178], dev=[30, 7674], test=[30, 7675]),
)
