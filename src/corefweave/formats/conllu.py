"""CoNLL-U: tokens with their dependencies, and mentions in CorefUD's `Entity=` notation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")


class Token(NamedTuple):
    form: str
    lemma: str
    upos: str
    xpos: str
    features: str
    head: int  # the index of its governor in the sentence; its own, at the root
    relation: str
    enhanced: list[tuple[int, str]]  # governors and relations, through control and coordination
    entities: str


class Bracket(NamedTuple):
    first: int
    last: int
    fields: list[str]  # as `# global.Entity` names them; the first is the chain


def read_sentences(conllu: str) -> Iterator[list[Token]]:
    """Without the lines of multi-word tokens and empty nodes."""
    for lines in re.split(r"\n\s*\n", conllu):
        rows = [line.split("\t") for line in lines.split("\n") if re.match(r"\d+\t", line)]
        if rows:
            yield [_token(index, row) for index, row in enumerate(rows)]


def _token(index: int, row: Sequence[str]) -> Token:
    _, form, lemma, upos, xpos, features, head, relation, enhanced, misc = row
    edges = [(int(n) - 1, name) for n, name in re.findall(r"(?:^|\|)(\d+):([^|]+)", enhanced)]
    entities = re.search(r"(?:^|\|)Entity=([^|\s]+)", misc)
    governor = int(head) - 1 if int(head) else index
    return Token(
        form,
        lemma,
        upos,
        xpos,
        features,
        governor,
        relation,
        edges,
        entities[1] if entities else "",
    )


def read_brackets(tokens: Sequence[Token]) -> Iterator[Bracket]:
    unclosed = defaultdict(list)
    for index, token in enumerate(tokens):
        for opening, at_once, closing in BRACKET.findall(token.entities):
            if opening:
                closing = opening.split("-")[0]
                unclosed[closing].append((index, opening.split("-")))
            if (at_once or not opening) and unclosed[closing]:
                first, fields = unclosed[closing].pop()
                yield Bracket(first, index, fields)
