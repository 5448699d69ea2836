"""All that knows a language. One without rules of its own gets the defaults."""

from corefweave.text.lang.base import Language
from corefweave.text.lang.en import English
from corefweave.text.lang.ru import Russian

__all__ = ["ENGLISH", "LANGUAGES", "Language", "language"]

LANGUAGES: dict[str, Language] = {rules.code: rules for rules in (English(), Russian())}
ENGLISH = LANGUAGES["en"]


def language(code: str) -> Language:
    return LANGUAGES.get(code) or Language()
