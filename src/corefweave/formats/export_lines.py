"""What the exports of Nexis and Factiva share: their lines, page numbers and copyright notices."""

import re
from typing import Any

Fields = dict[str, Any]  # an article's columns, and the lines of its `body`

HEAD_LINES = 16
LONGEST_NOTICE = 150
NOTICE = re.compile(
    r"copyright\b|\(c\)|©|all rights reserved|alle rechte vorbehalten|tous droits réservés", re.I
)
_PAGE_NUMBER = re.compile(r"(Page|Seite) \d+ (of|von|de|sur) \d+\b.{0,60}")


def whole_line(pattern: str) -> re.Pattern[str]:
    """Finds a line that holds only the pattern, in which a space stands for any blanks."""
    blank = r"[^\S\n]"
    return re.compile(rf"^{blank}*(?:{pattern.replace(' ', blank + '+')}){blank}*$", re.MULTILINE)


def lines_of(article: str) -> list[str]:
    lines = (line.strip() for line in article.strip().split("\n"))
    return [line for line in lines if not _PAGE_NUMBER.fullmatch(line)]


def is_notice(line: str) -> bool:
    return bool(NOTICE.match(line)) and len(line) < LONGEST_NOTICE
