"""Lines that begin alike in many articles and end with a credit."""

from collections import defaultdict
from collections.abc import Iterator

from corefweave.text.boilerplate.articles import Articles, Found
from corefweave.text.names import Words

OPENING = 5  # words


def credit_lines(articles: Articles, least_articles: int) -> Iterator[Found]:
    """Such as "Enlarge this image toggle caption Ann Lee/AP". They are neither sentences nor
    headlines, and little but names differs between them."""
    places: dict[Words, list[tuple[int, int]]] = defaultdict(list)
    for number, text in enumerate(articles.texts):
        for sentence, words in enumerate(text[1:], start=1):
            opening, rest = words[:OPENING], words[OPENING:]
            is_label = all(map(str.isalpha, opening)) and all(map(str.islower, opening[1:]))
            if (
                is_label
                and rest
                and rest[-1].isalnum()
                and 4 * sum(map(str.islower, rest)) < len(rest)
            ):
                places[opening].append((number, sentence))
    for found in places.values():
        if len({number for number, _ in found}) >= least_articles:
            for number, sentence in found:
                yield from ((copy[sentence], slice(None)) for copy in articles.copies[number])
