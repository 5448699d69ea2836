"""Saved web pages: the article, with its title, date and address, and without menus or scripts."""

from collections.abc import Iterator
from pathlib import Path

from w3lib.encoding import html_to_unicode

from corefweave.errors import CorefweaveError
from corefweave.formats.exports import articles_in, is_export
from corefweave.formats.records import Format, Options, Record, parsing

BLOCKS = "p", "div", "br", "tr", "td", "li", "h1", "h2", "h3"
# The wider search takes any year on the page, such as a copyright's.
DATES = {"extensive_search": False, "original_date": True}


def _records(path: Path, options: Options) -> Iterator[Record]:
    import trafilatura  # slow to import

    _, content = html_to_unicode(None, path.read_bytes())
    with parsing("HTML"):
        if is_export(lines := _all_lines(content)):
            return articles_in(lines, path)
        found = trafilatura.bare_extraction(
            content, with_metadata=True, include_comments=False, date_extraction_params=DATES
        )
    if not found or not (found.text or "").strip():
        raise CorefweaveError("it holds no article")
    has_title = not found.title or found.text.startswith(found.title)
    paragraphs = [found.title] * (not has_title) + found.text.split("\n")
    columns = {"title": found.title, "date": found.date, "url": found.url, "source": found.sitename}
    return articles_in("\n\n".join(paragraphs), path, **columns)


def _all_lines(content: str) -> str:
    import trafilatura

    if (tree := trafilatura.load_html(content)) is None:
        return ""
    for element in list(tree.iter("head", "script", "style")):
        element.drop_tree()
    for element in tree.iter(*BLOCKS):
        element.tail = f"\n{element.tail or ''}"
    return tree.text_content()


HTML = Format((".html", ".htm", ".xhtml"), _records, has_columns=False)
