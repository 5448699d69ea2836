"""Words with capitals that are not the names that the reader takes them for."""

import re
from collections.abc import Iterator

from corefweave.components.entities import Traits, traits_of
from corefweave.components.names.gazetteer import Gazetteer
from corefweave.components.state import State
from corefweave.text.collection import MentionSpan
from corefweave.text.names import fold

_PREFIX = re.compile(r"(\w?[a-z]+)-")


def reread_names(state: State, gazetteer: Gazetteer) -> Iterator[Traits]:
    """Where the collection has Democrats, "a Texas Democrat" is one of them. In "Rep. Lee, D-NY",
    "Rep." is a title, the letter is a tag for a party, and the rest is a place. "Anti-Semitism"
    is one name, and no mention of Semitism."""
    collection, traits, language = state.collection, traits_of(state), state.collection.language
    groups = {language.member_key(t.name) for t in traits if t.plural and len(t.name) == 1}
    titled = (t.name for t in traits if t.is_titled and t.is_personal_name)
    groups -= {language.member_key((language.surname(name),)) for name in titled}

    def reread(mention: MentionSpan, described: Traits) -> Traits:
        name, (start, end) = described.name, described.core
        text = collection.documents[mention.document].text
        has_article = collection.mention_words(mention)[0].lower() in language.determiners
        has_given_name = len(name) > 1 and language.usual_gender(name[0], True)
        is_member = has_article and not has_given_name and language.member_key(name[-1:]) in groups
        is_title = len(name) == 1 and language.is_short_title(name[0])
        is_title &= not (described.is_titled or described.is_acronym)
        if (described.is_personal_name and is_member) or is_title or _is_tag(text, start, end):
            return described._replace(name=(), form="noun", is_acronym=False)
        if _is_tag(text, start - 2, start - 1) and gazetteer.is_territory(name):
            return described._replace(type="place", is_acronym=False)
        prefix = _PREFIX.fullmatch(text, mention.span[0], start)
        if prefix and described.type == "thing" and described.role != "modifier":
            return described._replace(name=(fold(prefix[1]), *name), core_start=mention.span[0])
        return described

    return (reread(collection.mentions[n], t) if t.name else t for n, t in enumerate(traits))


def _is_tag(text: str, start: int, end: int) -> bool:
    """Whether the span is one capital letter, before a hyphen or after a bracket."""
    before, after = text[start - 1 : start], text[end : end + 1]
    is_letter = start >= 0 and end - start == 1 and text[start].isupper() and not before.isalnum()
    return is_letter and (after == "-" or before == "(")
