"""Finding the text that a site puts into many articles which otherwise differ."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from corefweave.documents import Span
from corefweave.text.boilerplate.articles import Articles
from corefweave.text.boilerplate.credits import credit_lines
from corefweave.text.boilerplate.galleries import gallery_controls
from corefweave.text.boilerplate.insets import insets
from corefweave.text.boilerplate.passages import recurring_passages
from corefweave.text.boilerplate.pop_ups import pop_ups
from corefweave.text.collection import Collection


def find_boilerplate(
    collection: Collection, documents: Iterable[int], least_articles: int
) -> dict[int, list[Span]]:
    """For each of the documents that has any, its spans of boilerplate, in order and apart."""
    articles = Articles(collection, documents)
    framed = list(pop_ups(articles, least_articles))
    exact = {number for number, _ in framed}  # where an inset's edges would only be a guess
    found: dict[int, list[Span]] = defaultdict(list)
    for number, words in chain(
        recurring_passages(articles, least_articles),
        framed,
        (inset for inset in insets(articles, least_articles) if inset[0] not in exact),
        credit_lines(articles, least_articles),
        gallery_controls(articles),
    ):
        sentence = collection.sentences[number]
        found[sentence.document].append((sentence.offsets[words][0], sentence.ends[words][-1]))
    return {n: _joined(spans, collection.documents[n].text) for n, spans in found.items()}


def _joined(spans: Iterable[Span], text: str) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
