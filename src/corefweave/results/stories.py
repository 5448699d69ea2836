"""The groups of documents that tell one story, and what each is about."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from corefweave.components.state import State
from corefweave.results.chains import Chain
from corefweave.results.labels import shortened
from corefweave.results.tables import column_named, write_csv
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
        counts = Counter(
            story_of[m.document] for m in chain.mentions if m.document not in originals
        )
        witnesses = Counter(story_of[name] for name in chain.documents if name not in originals)
        shared.update({name: witnesses[story_of[name]] - 1 for name in chain.documents})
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
        title = column_named(documents[central], "title", "headline") or "".join(opening)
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


def write_stories(path: Path, stories: Sequence[Story], labels: Mapping[str, str]) -> None:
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
    write_csv(path, COLUMNS, rows)
