"""CoNLL-U: tokens with their dependencies, and mentions in CorefUD's `Entity=` notation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from corefweave.errors import CorefweaveError

_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")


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


def read_brackets(notations: Iterable[str]) -> Iterator[Bracket]:
    """From the `Entity=` of each word of a sentence, in the order that they close."""
    unclosed = defaultdict(list)
    for index, notation in enumerate(notations):
        for opening, at_once, closing in _BRACKET.findall(notation):
            if opening:
                closing = opening.split("-")[0]
                unclosed[closing].append((index, opening.split("-")))
            if opening and not at_once:
                continue
            if not unclosed[closing]:
                raise CorefweaveError(
                    f"a mention of {closing} ends that its sentence did not begin"
                )
            first, fields = unclosed[closing].pop()
            yield Bracket(first, index, fields)
    for chain in (chain for chain, opened in unclosed.items() if opened):
        raise CorefweaveError(f"a mention of {chain} does not end in its sentence")
