"""Relative pronouns. The ranker marks none, but a document may come with them as mentions."""

from collections.abc import Iterator, Sequence

from corefweave.components.links import ReasonedLink
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.components.within.head_ranker.mentions import Found
from corefweave.components.within.head_ranker.reading import Reading


def relative_links(
    text: DocumentWords, reading: Reading, entities: Sequence[Found]
) -> Iterator[ReasonedLink]:
    """Each to the nearest phrase before it in its sentence that it can stand for."""
    for number, found in enumerate(entities):
        types = text.language.relatives.get(text.words[reading.words[found.row]])
        if not types:
            continue
        for earlier in range(number - 1, max(number - 5, -1), -1):
            other = entities[earlier]
            if other.sentence == found.sentence and other.traits.type in types:
                yield ReasonedLink(earlier, number, 0.85, "antecedent")
                break
