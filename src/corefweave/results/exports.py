"""Chains in the formats of other coreference tools."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from corefweave.documents import Document, Kind
from corefweave.formats.rucoco import to_markup
from corefweave.storage.files import file_name, replacing, write_json
from corefweave.text.collection import Collection


def write_conll(
    path: Path, collection: Collection, order: Iterable[int], names: Sequence[str], kind: Kind
) -> None:
    """The collection is one CoNLL document, since the reference scorer links only inside one."""
    numbers: dict[str, int] = {}
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write("#begin document (collection); part 000\n")
        for number in order:
            document = collection.documents[number]
            name = file_name(document.id)
            for index in collection.document_sentences[number]:
                marks: dict[int, list[str]] = defaultdict(list)
                mentions = [
                    (collection.mentions[n], names[n]) for n in collection.sentence_mentions[index]
                ]
                own = [
                    (
                        mention.words.start,
                        mention.words.stop - 1,
                        numbers.setdefault(chain, len(numbers)),
                    )
                    for mention, chain in mentions
                    if mention.kind == kind
                ]
                # Closings come first, or they would pass for those of a mention that opens here.
                for first, last, chain in own:
                    marks[last] += [f"{chain})"] * (first < last)
                for first, last, chain in own:
                    marks[first].append(f"({chain}" if first < last else f"({chain})")
                sentence = collection.sentences[index]
                for word, span in enumerate(zip(sentence.offsets, sentence.ends, strict=True)):
                    token, chains = document.text[slice(*span)], "|".join(marks.get(word, ()))
                    file.write(f"{name}\t{sentence.position}\t{word}\t{token}\t{chains or '-'}\n")
                file.write("\n")
        file.write("#end document\n")


def write_rucoco(folder: Path, documents: Sequence[Document]) -> None:
    for document in documents:
        write_json(folder / f"{file_name(document.id)}.json", to_markup(document))
