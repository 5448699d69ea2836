"""Whom "I" and "we" mean: the subject of the verb beside a quotation, or the label of a turn."""

from collections.abc import Iterator, Mapping, Sequence

from corefweave.components.links import ReasonedLink
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.components.within.head_ranker.labels import POINTERS, TAGS
from corefweave.components.within.head_ranker.mentions import Found
from corefweave.components.within.head_ranker.reading import Reading
from corefweave.text.quotations import quotation_numbers

ATTRIBUTED, CARRIED_ON = 0.92, 0.8  # the scores of a speaker who is named, or was just before
AGENT, EVENT_TYPE = list(POINTERS).index("agent"), list(TAGS).index("event_type")
REPORTING = TAGS["event_type"].index("reporting")


def speaker_links(
    text: DocumentWords, reading: Reading, entities: Sequence[Found]
) -> Iterator[ReasonedLink]:
    """ "We" is linked only to a speaker who is a group: one person says it of many bodies."""
    quotation_of, heads = quotation_numbers(text.sentences).tolist(), reading.words.tolist()
    at_word = {heads[found.row]: number for number, found in enumerate(entities)}
    speaking: dict[int, int] = {}  # by sentence
    for word, tags, pointers in zip(heads, reading.tags, reading.pointers.tolist(), strict=True):
        agent = pointers[AGENT]
        reports = tags[EVENT_TYPE] == REPORTING and word not in at_word and agent in at_word
        if reports and not (quotation_of[word] or quotation_of[agent]):
            speaking.setdefault(text.sentence_of[word], at_word[agent])

    extents: dict[int, tuple[int, int]] = {}  # each quotation's first and last sentence
    for quotation, sentence in zip(quotation_of, text.sentence_of, strict=True):
        if quotation:
            extents[quotation] = extents.get(quotation, (sentence,))[0], sentence
    speakers: dict[int, tuple[int, float]] = {}
    for quotation, (first, last) in extents.items():
        if named := [speaking[sentence] for sentence in (first, last) if sentence in speaking]:
            speakers[quotation] = named[0], ATTRIBUTED
        elif first - 1 in speaking and text.sentences[first][0] == '"':
            speakers[quotation] = speaking[first - 1], CARRIED_ON

    for word, number in at_word.items():
        pronoun = text.language.pronouns.get(text.words[word].lower())
        if (
            pronoun
            and pronoun.person == 1
            and entities[number].traits.form == "pronoun"
            and quotation_of[word] in speakers
        ):
            speaker, score = speakers[quotation_of[word]]
            traits = entities[speaker].traits
            if pronoun.plural == (traits.plural or traits.type == "organization") and (
                pronoun.plural or traits.type == "person"
            ):
                yield ReasonedLink(speaker, number, score, "speaker")
    yield from _turn_links(text, at_word, entities, quotation_of)


def _turn_links(
    text: DocumentWords,
    at_word: Mapping[int, int],
    entities: Sequence[Found],
    quotation_of: Sequence[int],
) -> Iterator[ReasonedLink]:
    """Under a label that names nobody, such as "Q", each "I" is still the first one."""
    speakers: dict[tuple[str, ...], int] = {}
    for turn in text.turns:
        label = tuple(text.words[word].lower() for word in turn.label)
        inside = (at_word[word] for word in turn.label if word in at_word)
        named = next((n for n in inside if entities[n].traits.type == "person"), None)
        if named is not None and speakers.setdefault(label, named) != named:
            yield ReasonedLink(speakers[label], named, ATTRIBUTED, "speaker")
        for word in (word for word in turn.speech if word in at_word):
            pronoun, number = text.language.pronouns.get(text.words[word].lower()), at_word[word]
            is_own = not quotation_of[word] or quotation_of[word] == quotation_of[turn.speech[0]]
            is_self = pronoun and pronoun.person == 1 and not pronoun.plural and is_own
            if is_self and speakers.setdefault(label, number) != number:
                yield ReasonedLink(speakers[label], number, ATTRIBUTED, "speaker")
