"""Names that a text gives as another one of something's: "Tarnwell, now known as Luminara"."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from corefweave.components.links import STATED, ReasonedLink
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.components.within.head_ranker.mentions import Found

LONGEST_CUE = 7  # words
MOST_BACK = 5  # mentions


def stated_links(text: DocumentWords, entities: Sequence[Found]) -> Iterator[ReasonedLink]:
    """Each to the name, or else the subject, that stands last before the words that say so."""
    for number, found in enumerate(entities):
        alias = found.traits
        if not alias.name or alias.role in ("modifier", "possessor") or alias.type == "time":
            continue
        place = bisect_left(text.starts, alias.core_start)
        before = text.words[max(place - LONGEST_CUE, 0) : place]
        if not (cue := text.language.alias_cue(before)):
            continue
        start = text.starts[place - cue.size]
        for earlier in range(number - 1, max(number - MOST_BACK, -1), -1):
            other = entities[earlier].traits
            if entities[earlier].sentence != found.sentence:
                break
            if other.head < start and other.role not in ("modifier", "possessor", "oblique"):
                is_akin = alias.is_personal_name and alias.name[:1] == other.name[:1]
                is_other_kind = {alias.type, other.type} == {"person", "place"}
                if (cue.is_plain and not (is_other_kind and other.name)) or is_akin:
                    yield ReasonedLink(earlier, number, 0.95, STATED)
                break
