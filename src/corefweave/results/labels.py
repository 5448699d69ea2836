"""What to call a chain."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from corefweave.components.entities import Traits, commonest_type
from corefweave.text.collection import Collection
from corefweave.text.lang import Language
from corefweave.text.names import Words, fold, is_within
from corefweave.text.words import composed

LONGEST_LABEL = 80
LONGEST_CONTRACTION = 3  # letters
LEAST_FOR_FULLER = 0.25  # of the mentions that the usual name has


def shortened(text: str, longest: int = LONGEST_LABEL) -> str:
    text = " ".join(composed(text).split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def best_name(
    collection: Collection,
    traits: Sequence[Traits],
    mentions: Sequence[int],
    cited: Sequence[str | None] | None = None,
) -> str:
    """The fullest of its usual names, or else its commonest noun phrase. Empty for pronouns.

    `cited` has each name in the nominative, in a language that declines them.
    """

    def text_of(number: int, span: tuple[int, int]) -> str:
        return shortened(
            collection.documents[collection.mentions[number].document].text[slice(*span)]
        )

    def spelling(number: int) -> str:
        text = shortened((cited[number] if cited else None) or "") or text_of(
            number, traits[number].core
        )
        return collection.language.without_titles(text) if traits[number].is_personal_name else text

    if len(mentions) == 1 and not (only := traits[mentions[0]]).name:  # as most chains are
        span = collection.mentions[mentions[0]].span
        return (
            ""
            if only.form == "pronoun"
            else collection.language.as_label(text_of(mentions[0], span))
        )
    if named := [number for number in mentions if traits[number].name]:
        language, kind = collection.language, commonest_type(traits[number] for number in named)
        best = _fullest_usual(Counter(traits[n].name for n in named), kind, language)
        spellings = Counter(spelling(n) for n in named if traits[n].name == best)
        spelt_out = [
            t for t in spellings if tuple(map(fold, t.split())) == best and not t.isupper()
        ]
        label = max(
            spelt_out if spelt_out and kind == "place" else spellings,  # not "UK"
            key=lambda text: spellings[text] * (1 + (" " in text) * len(spellings)),
        )
        return _as_noun(label, spellings, language) if kind == "place" else label
    nouns = [number for number in mentions if traits[number].form != "pronoun"]
    heads = Counter(text_of(number, traits[number].core).lower() for number in nouns)
    merits: dict[str, float] = defaultdict(float)
    for number in nouns:
        is_leaning = collection.language.is_pronoun(
            collection.mention_words(collection.mentions[number])[0]
        )
        merit = heads[text_of(number, traits[number].core).lower()] * (0.3 if is_leaning else 1)
        merits[text_of(number, collection.mentions[number].span)] += merit
    return collection.language.as_label(max(merits, key=merits.__getitem__, default=""))


def _fullest_usual(counts: Counter[Words], kind: str, language: Language) -> Words:
    """An acronym, a surname or a party's members give way to a full name, however rare that is."""
    usual = max(counts, key=lambda name: (counts[name], len(name)))
    if kind == "person":
        full = [name for name in counts if language.is_full_name(name)]
        full = [name for name in full if len(name[0]) > 1] or full
    else:
        full = [n for n in counts if language.abbreviates(usual, n) or language.is_party(n)]
        full += [name for name in counts if kind == "place" and _contracts(usual, name)]
    usual = max(full, key=lambda name: (counts[name], len(name)), default=usual)
    fuller = [
        name
        for name, count in counts.items()
        if is_within(usual, name) and count >= max(LEAST_FOR_FULLER * counts[usual], 2)
    ]
    return max(fuller, key=lambda name: (len(name), counts[name]), default=usual)


def _contracts(short: Words, long: Words) -> bool:
    """As "Ky" does Kentucky."""
    word, letters = "".join(short), iter("".join(long))
    is_short = len(word) <= LONGEST_CONTRACTION < len("".join(long))
    return is_short and word[0] == long[0][0] and all(letter in letters for letter in word)


def _as_noun(label: str, spellings: Counter[str], language: Language) -> str:
    """A country is not called by its adjective."""
    if not (country := language.demonyms.get(tuple(label.split()))):
        return label
    nouns = (t for t, _ in spellings.most_common() if tuple(t.split()) not in language.demonyms)
    return next(nouns, country)


def commonest_wording(collection: Collection, mentions: Sequence[int]) -> str:
    """Where mentions are not described: a name beats a noun, and a noun beats a pronoun."""
    merits: dict[str, float] = defaultdict(float)
    language = collection.language
    for mention in map(collection.mentions.__getitem__, mentions):
        words = collection.mention_words(mention)
        content = [w for w in words if language.is_content(w) and not language.is_pronoun(w)]
        merit = 1.0 if content else 1e-6
        if mention.kind == "entity":
            # At a sentence's start, a capital shows nothing.
            capitals = sum(word[0].isupper() for word in content) - (mention.words.start == 0) / 2
            merit *= 4 ** min(max(capitals, 0), 2) / max(len(words) - 3, 1)
        merits[
            " ".join(collection.documents[mention.document].text[slice(*mention.span)].split())
        ] += merit
    return shortened(min(merits, key=lambda text: (-merits[text], text)))


def company(
    collection: Collection, mentions: Sequence[int], wording_of: Callable[[int], str]
) -> str:
    """For such a model's events: the two nearest entities tell one "attack" from another.
    `wording_of` gives that of a mention's chain."""
    nearness: dict[str, float] = defaultdict(float)
    for mention in map(collection.mentions.__getitem__, mentions):
        for number in collection.sentence_mentions[mention.sentence]:
            if (other := collection.mentions[number]).kind == "event":
                continue
            if collection.language.is_content(wording := wording_of(number)):
                nearness[wording] += 1 / (2 + abs(other.words.start - mention.words.start))
    nearest = sorted(nearness, key=lambda text: (-nearness[text], text))[:2]
    return f" ({', '.join(nearest)})" if nearest else ""
