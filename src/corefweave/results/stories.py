"""The groups of documents that tell one story, and what each is about."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from corefweave.components.state import State
from corefweave.formats.xlsx import Table
from corefweave.results.chains import Chain
from corefweave.results.labels import shortened
from corefweave.results.tables import title_of
from corefweave.storage.files import digest

MOST_LEADING = 5
LONGEST_TITLE = 140
COLUMNS = (
    "story title documents independent_documents first_date last_date events entities "
    "document_ids duplicate_ids event_ids entity_ids"
).split()


@dataclass(frozen=True, slots=True)
class Story:
    """`duplicates` are those of the `documents` that mostly repeat another. `events` and
    `entities` are the ids of its leading chains. The dates are those of its documents."""

    id: str
    title: str
    documents: tuple[str, ...]
    duplicates: tuple[str, ...]
    first_date: date | None
    last_date: date | None
    events: tuple[str, ...]
    entities: tuple[str, ...]


def make_stories(
    state: State,
    order: Sequence[int],
    chains: Sequence[Chain],
    dates: Mapping[str, date],
    originals: Mapping[str, str],
) -> list[Story]:
    """Those with most independent documents come first. `order` is that of the documents."""
    documents, subtopics = state.collection.documents, state.document_attributes.get("subtopic")
    if subtopics is None:
        return []
    story_of = {document.id: story for document, story in zip(documents, subtopics, strict=True)}
    members: dict[int, list[int]] = defaultdict(list)
    for number in order:
        members[subtopics[number]].append(number)
    leading: dict[tuple[int, str], list[tuple]] = defaultdict(list)
    shared: Counter[str] = Counter()  # how much of its story's cast each document has
    for place, chain in enumerate(chains):
        counts: dict[int, int] = {}
        witnesses: dict[int, int] = {}
        for tally, names in (
            (counts, [m.document for m in chain.mentions]),
            (witnesses, chain.documents),
        ):
            for story in (story_of[name] for name in names if name not in originals):
                tally[story] = tally.get(story, 0) + 1
        for name in chain.documents:
            shared[name] += witnesses.get(story_of[name], 0) - 1
        for story, count in witnesses.items() if chain.type != "time" else ():
            leading[story, chain.kind].append(
                (chain.is_minor, -count, -counts[story], place, chain.id)
            )

    stories = []
    for story, numbers in members.items():
        ids = [documents[number].id for number in numbers]
        days = [dates[name] for name in ids if name in dates]
        central = max(numbers, key=lambda number: shared[documents[number].id])
        opening = [
            state.collection.sentence_text(n)
            for n in state.collection.document_sentences[central][:1]
        ]
        title = title_of(documents[central]) or "".join(opening) or documents[central].text
        events, entities = (
            tuple(row[-1] for row in sorted(leading[story, kind])[:MOST_LEADING])
            for kind in ("event", "entity")
        )
        stories.append(
            Story(
                f"S-{digest([ids[0], documents[numbers[0]].text])[:10]}",
                shortened(title, LONGEST_TITLE),
                tuple(ids),
                tuple(name for name in ids if name in originals),
                min(days, default=None),
                max(days, default=None),
                events,
                entities,
            )
        )
    return sorted(
        stories, key=lambda story: (len(story.duplicates) - len(story.documents), story.id)
    )


def story_table(stories: Sequence[Story], labels: Mapping[str, str]) -> Table:
    rows = (
        (
            story.id,
            story.title,
            len(story.documents),
            len(story.documents) - len(story.duplicates),
            story.first_date,
            story.last_date,
            *(
                " | ".join(map(labels.__getitem__, leading))
                for leading in (story.events, story.entities)
            ),
            *(
                " | ".join(ids)
                for ids in (story.documents, story.duplicates, story.events, story.entities)
            ),
        )
        for story in stories
    )
    return COLUMNS, rows


def story_document_table(stories: Sequence[Story], originals: Mapping[str, str]) -> Table:
    rows = ((s.id, s.title, name, originals.get(name)) for s in stories for name in s.documents)
    return "story title document duplicate_of".split(), rows
