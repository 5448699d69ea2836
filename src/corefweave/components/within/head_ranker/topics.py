"""An "it" that goes on with the body that was the subject. TNE, the corpus of news, has none."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence

from corefweave.components.links import ReasonedLink
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.components.within.head_ranker.mentions import Found
from corefweave.components.within.head_ranker.reading import ENTITY, Reading

LEAST_HEAD_LOGIT = 2.0  # an empty "it", as in "it is raining", has less
MOST_BACK = 12  # mentions
SUBJECTS = "subject", "passive subject"
SCORE = 0.65


def topic_links(
    text: DocumentWords, reading: Reading, entities: Sequence[Found], linked: Container[int]
) -> Iterator[ReasonedLink]:
    """For each that is not `linked` yet, and does something: "It passed the budget"."""
    for number, entity in enumerate(entities):
        traits = entity.traits
        is_it = traits.form == "pronoun" and traits.gender == "neuter" and traits.role == "subject"
        if not is_it or number in linked or reading.logits[entity.row, ENTITY] < LEAST_HEAD_LOGIT:
            continue
        place = bisect_left(text.starts, traits.head)
        if text.language.is_state(text.words[place + 1 : place + 3]):
            continue
        for earlier in range(number - 1, max(number - MOST_BACK, -1), -1):
            other = entities[earlier].traits
            if entities[earlier].sentence < entity.sentence - 1:
                break
            if other.role in SUBJECTS and other.form != "pronoun":
                if other.type == "organization" and not other.plural:
                    yield ReasonedLink(earlier, number, SCORE, "antecedent")
                break
