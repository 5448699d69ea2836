"""What English writes beside a name: an age, another name, or the region that a town is in."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from corefweave.text.lang.base import Cue

# Each is over words that are joined by spaces.
_AGE_INSIDE = re.compile(r"\b(\d\d?)(?: -)? year(?: -)? old\b(?! \w+ ' s)")
_AGE_AFTER = re.compile(
    r"(?:[,(] (?:now )?(?:aged? )?|aged |, who at "
    r"|(?:, who |, )?(?:is|was|turns|turned)(?: now)? )"
    r"(\d\d)(?: [,.);]| (?:and|years old|was|is)\b|$)(?! \d)"
)
_ARTICLE = r'(?: the)?(?: ")?(?: the)?$'
_PASSIVE = r"(?:[,(]|\b(?:is|are|was|were|be|been|being))(?: (?:also|now|later|then|\w+ly))*"
_PLAIN_CUES = (
    r"(?<!best )(?<!well )\b(?:known|referred to)(?: (?:to|by|among)(?: \w+){1,3}| \w+ly)? as",
    rf"{_PASSIVE} (?:nicknamed|renamed|rebranded)(?: as| to)?",
    r"(?:[,(]|\b(?:is|are|was|were)) (?:also|now|formerly|previously) (?:called|named)",
    r"\b(?:renamed|rebranded) (?:itself(?: as)?|as)",
    r"\bchang\w+ (?:its|his|her|their) name (?:to|from)",
    r"[,(] formerly|\bn[ée]e|\balias|\baka|\ba \. k \. a \.|\btrading as",
)
_PLAIN_CUE = re.compile(f"(?:{'|'.join(_PLAIN_CUES)}){_ARTICLE}")
_VAGUE_CUE = re.compile(r"(?:\b\w+ as|\bborn|\bformerly)$")


def read_age(phrase: Sequence[str], after: Sequence[str]) -> int | None:
    found = _AGE_INSIDE.search(" ".join(phrase)) or _AGE_AFTER.match(" ".join(after))
    return int(found[1]) if found else None


def alias_cue(before: Sequence[str]) -> Cue | None:
    text = " ".join(before)
    found = _PLAIN_CUE.search(text) or _VAGUE_CUE.search(text)
    return Cue(len(found[0].split()), found.re is _PLAIN_CUE) if found else None


def qualifier(after: Sequence[str], is_content: Callable[[str], bool]) -> list[str]:
    """The name after a comma, unless it is the next in a list or begins a longer phrase."""
    if not after or after[0] != ",":
        return []
    words: list[str] = []
    for word in takewhile(lambda word: word[0].isupper() or word == ".", after[1:]):
        if word == "." and len(words[-1] if words else "") != 1:
            return words
        words.append(word)
    rest = [*after[1 + len(words) :], "", ""]
    is_list = rest[0] in ("and", "or") or (
        rest[0] == "," and (rest[1].istitle() or rest[1] == "and")
    )
    goes_on = rest[0] in ("'", "-") or (rest[0] and is_content(rest[0]))
    return [] if is_list or goes_on else words
