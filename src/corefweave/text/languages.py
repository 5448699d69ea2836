"""The languages that have rules of their own. Any other gets the defaults."""

from corefweave.text.language import DEFAULT, Language
from corefweave.text.russian import Russian

LANGUAGES: dict[str, Language] = {"ru": Russian()}


def language(code: str) -> Language:
    return LANGUAGES.get(code, DEFAULT)
