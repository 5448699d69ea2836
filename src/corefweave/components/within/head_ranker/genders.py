"""What a reader knows and a small encoder does not: "Megan" is seldom "he", and Kansas never."""

from collections import defaultdict
from collections.abc import Sequence

from corefweave.components.entities import Traits
from corefweave.components.within.head_ranker.document_words import DocumentWords
from corefweave.components.within.head_ranker.mentions import Found

AGAINST = 0.1  # on the odds of an antecedent that seldom has the pronoun's gender
IN_FAVOUR = 3
REGAINED = 0.5  # the share of the lost odds that is shared out again: a pronoun refers to something
NEAR = 8  # mentions, among which those of the right gender get all of that
GENDERS = "masculine", "feminine"

Scores = dict[tuple[int, int], float]  # by antecedent and anaphor


def weigh_genders(text: DocumentWords, entities: Sequence[Found], scores: Scores) -> Scores:
    """It only shifts the odds, so a text can still give any name any pronoun."""
    traits = [entity.traits for entity in entities]
    usual = _usual_genders(text, traits)
    odds: dict[int, dict[int, float]] = defaultdict(dict)
    for (first, second), score in scores.items():
        if traits[second].form == "pronoun" and traits[second].gender in GENDERS:
            odds[second][first] = score / max(1 - score, 1e-6)
    weighed = dict(scores)
    for pronoun, of_antecedents in odds.items():
        gender, near = traits[pronoun].gender, range(max(pronoun - NEAR, 0), pronoun)
        factors = {None: 1, gender: IN_FAVOUR}
        shifted = {n: odd * factors.get(usual[n], AGAINST) for n, odd in of_antecedents.items()}
        lost = sum(max(of_antecedents[n] - odd, 0) for n, odd in shifted.items())
        heirs = {n: shifted.get(n, 1e-3) for n in near if usual[n] == gender} or dict(shifted)
        for number, odd in heirs.items():
            shifted[number] = shifted.get(number, 0) + REGAINED * lost * odd / sum(heirs.values())
        weighed |= {(number, pronoun): odd / (1 + odd) for number, odd in shifted.items()}
    return weighed


def _usual_genders(text: DocumentWords, traits: Sequence[Traits]) -> list[str | None]:
    """A surname alone has that of the document's full names with it, if they agree."""
    language, words = text.language, dict(zip(text.starts, text.words, strict=True))
    by_surname = defaultdict(set)
    for mention in traits:
        if mention.is_personal_name and mention.name[1:]:
            gender = mention.gender or language.usual_gender(mention.name[0], True)
            by_surname[language.surname(mention.name)].add(gender)

    def usual(mention: Traits) -> str | None:
        if mention.gender or mention.form == "pronoun":
            return mention.gender
        if not mention.name:
            return language.usual_gender(words[mention.head], False)
        if not mention.name[1:] and (found := by_surname.get(mention.name[0])):
            return next(iter(found)) if len(found) == 1 else None
        if mention.type != "person":
            return None if language.usual_gender(mention.name[0], True) else "neuter"
        is_surname = mention.is_titled and not mention.name[1:]
        return None if is_surname else language.usual_gender(mention.name[0], True)

    return list(map(usual, traits))
