"""Small results whose links are set by hand."""

from itertools import pairwise

from corefweave import Document, Mention, Resolution
from corefweave.components.links import link_table
from corefweave.components.state import State
from corefweave.results.corrections import read_corrections
from corefweave.results.resolution import Request
from corefweave.results.saved import SavedResult
from corefweave.text.collection import Collection

MARKUP = "</script><img src=x onerror=document.title=1>"
TEXTS = {
    "a": f"😀 [Ann_Lee] {{=1+1}} {MARKUP}. [She] {{left}}.",
    "b": "Café owner [Lee] {=1+1} again.",
    "c": "[Lee] sat by [Bo].",
}


def marked(name, text, **columns):
    """Entities are in square brackets, and events in curly ones."""
    plain, mentions = "", []
    for letter in text:
        if letter in "[{":
            start = len(plain)
        elif letter in "]}":
            kind = "entity" if letter == "]" else "event"
            mentions.append(Mention(start=start, end=len(plain), kind=kind))
        else:
            plain += letter.replace("_", " ")
    return Document(id=name, text=plain, mentions=mentions, **columns)


def request(previous, corrections=()):
    earlier = SavedResult(previous).earlier() if previous else None
    return Request(earlier=earlier, corrections=read_corrections(corrections))


def resolution(names="abc", previous=None, path=("↑ causal",), scope="collection"):
    """Lee is one chain, and the formula another."""
    dates = {"a": "2024-05-03", "b": "2024-05-02", "c": "2024-05-01"}
    collection = Collection(marked(n, TEXTS[n], date=dates[n], source="@wire") for n in names)
    words = [" ".join(collection.mention_words(mention)) for mention in collection.mentions]
    links = []
    for forms, score in ((("Ann Lee", "Lee", "She"), 0.9), (("= 1 + 1",), 0.6)):
        first, *others = (mention for mention, word in enumerate(words) if word in forms)
        links += [(first, other, score) for other in others]
    table = link_table(links, "resolver")
    table["bridge"], table["path"] = [(MARKUP,)] * len(links), [path] * len(links)
    return Resolution(State(collection, table), list(names), scope, request(previous))


def linked(texts, *chains, previous=None, scope="collection", corrections=()):
    """Each chain lists wordings. Its mentions are linked in a row, ever more weakly."""
    collection = Collection(marked(name, text) for name, text in texts.items())
    places = sorted(collection.mention_keys())
    words = {d.id: d.text for d in collection.documents}
    links = []
    for forms in chains:
        numbers = [
            collection.mention_keys().index(key)
            for key in places
            if words[key[0]][key[1] : key[2]] in forms
        ]
        links += [(a, b, 0.9 - n / 100) for n, (a, b) in enumerate(pairwise(numbers))]
    state = State(collection, link_table(links, "scorer"))
    return Resolution(state, list(texts), scope, request(previous, corrections))


def id_of(result, words):
    return next(c.id for c in result.chains if any(m.text == words for m in c.mentions))
