"""Small results whose links are set by hand."""

import re
from collections import defaultdict
from itertools import pairwise

from corefweave import Document, Mention, Resolution
from corefweave.components.entities import as_columns, plain_traits
from corefweave.components.links import link_table, reasoned_links
from corefweave.components.state import State
from corefweave.results.concluding import conclude
from corefweave.results.corrections import read_corrections
from corefweave.results.result import Request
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


def concluded(state, ids, scope="collection", previous=None, corrections=()):
    earlier = SavedResult(previous).earlier() if previous else None
    request = Request(earlier=earlier, corrections=read_corrections(corrections))
    return Resolution(conclude(state, ids, scope, request))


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
    return concluded(State(collection, table), list(names), scope, previous)


def linked(texts, *chains, previous=None, scope="collection", corrections=()):
    """Each chain lists wordings. Its mentions are linked in a row, ever more weakly."""
    collection = Collection(marked(name, text) for name, text in texts.items())
    places = sorted(collection.mention_keys())
    words = {d.id: d.text for d in collection.documents}
    links = []
    for forms in chains:
        numbers = [
            [*collection.mention_keys()].index(key)
            for key in places
            if words[key[0]][key[1] : key[2]] in forms
        ]
        links += [(a, b, 0.9 - n / 100) for n, (a, b) in enumerate(pairwise(numbers))]
    state = State(collection, link_table(links, "scorer"))
    return concluded(state, list(texts), scope, previous, corrections)


def id_of(result, words):
    return next(c.id for c in result.chains if any(m.text == words for m in c.mentions))


TYPES = {"p": "person", "o": "organization", "l": "place", "t": "time", "x": "thing"}
_TAGGED = re.compile(r"\[([poltxer]) ([^]|]+)(?:\|([^]]+))?]")


def described(texts, stories=None, **columns):
    """A result as the default model would give it, from texts such as "[p Lee|ann] [e left]".

    The letter is a type; `e` is an event and `r` a reporting one. After the bar comes the chain,
    which is by default the wording. An event's agent is the entity before it, or else
    after it, and its patient the entity after it. Each of the `columns` has a value for each text.
    """
    documents, tags = [], {}
    for number, (name, tagged) in enumerate(texts.items()):
        mentions = []
        for found in _TAGGED.finditer(tagged):
            start = len(_TAGGED.sub(r"\2", tagged[: found.start()]))
            kind = "entity" if found[1] in TYPES else "event"
            mentions.append(Mention(start=start, end=start + len(found[2]), kind=kind))
            tags[name, start] = found
        own = {key: values[number] for key, values in columns.items()}
        documents.append(
            Document(id=name, text=_TAGGED.sub(r"\2", tagged), mentions=mentions, **own)
        )
    collection = Collection(documents)
    found = [tags[key[:2]] for key in collection.mention_keys()]
    traits = [_traits(collection, number, tag[1]) for number, tag in enumerate(found)]
    chains = defaultdict(list)
    for number in sorted(range(len(found)), key=[*collection.mention_keys()].__getitem__):
        chains[found[number][3] or found[number][2]].append(number)
    links = [
        (a, b, 0.9 - n / 1e4, "event" if found[a][1] in "er" else "same name")
        for chain in chains.values()
        for n, (a, b) in enumerate(pairwise(chain))
    ]
    story_of = dict(zip(texts, stories or range(len(texts)), strict=True))
    state = State(collection, reasoned_links(links)).add(
        documents={"subtopic": [story_of[d.id] for d in collection.documents]},
        mentions=as_columns(traits) | {"chain_type": [t.type for t in traits]},
    )
    return lambda corrections=(): concluded(state, list(texts), "collection", None, corrections)


def _traits(collection, number, letter):
    plain, mention = plain_traits(collection, number), collection.mentions[number]
    beside = collection.sentence_mentions[mention.sentence]
    heads = {n: plain_traits(collection, n).head for n in beside}
    entities = [n for n in beside if collection.mentions[n].kind == "entity"]
    if letter in TYPES:
        events = [heads[n] for n in beside if n not in entities]
        governor = events[0] if events and letter in "lt" else None
        return plain._replace(type=TYPES[letter], role="oblique", governor=governor)
    before = [heads[n] for n in entities if n < number][-1:]
    after = [heads[n] for n in entities if n > number][:1]
    agent, patient, *_ = [*(before or after), *(after if before else ()), None, None]
    kind = "reporting" if letter == "r" else "occurrence"
    return plain._replace(
        type=kind, form="verb", name=(), role="main clause", agent=agent, patient=patient
    )
