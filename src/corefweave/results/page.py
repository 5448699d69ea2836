"""Writing the page. A large one has only its first screen, and loads the rest from files."""

import base64
import hashlib
from pathlib import Path
from string import Template
from typing import Any

from pydantic_core import to_json

from corefweave.formats.result_files import PAGE_FOLDER
from corefweave.results.page_data import PageData
from corefweave.results.result import Result
from corefweave.storage.files import bytes_digest

ASSETS = Path(__file__).with_suffix(".assets")
SCRIPTS = "parts data elements filters timeline overview reasons chain article search marks main"
MOST_IN_ONE_FILE = 5_000_000  # characters of text: some 2,000 articles
TEXTS_PER_PART = 50


def write_page(path: Path, result: Result) -> None:
    page, style, *scripts = (
        (ASSETS / name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", *(f"{name}.js" for name in SCRIPTS.split()))
    )
    script, data = "\n".join(['"use strict";', *scripts]), PageData(result)
    is_one_file = sum(len(document.text) for document in result.store.inputs) <= MOST_IN_ONE_FILE
    elements = []

    def part(content: Any) -> str:
        """It is named by its content, so an open page never mixes two results."""
        name = bytes_digest(text := to_json(content))[:24]
        if is_one_file:
            elements.append(_element(name, text))
        else:
            (folder := path.with_name(PAGE_FOLDER)).mkdir(exist_ok=True)
            # From file://, a page may run a script but not read a file.
            with (folder / f"{name}.js").open("wb") as file:
                file.writelines([b"received(", to_json(text), b")"])
        return name

    starts = range(0, len(result.store.inputs), TEXTS_PER_PART)
    parts = {
        "folder": PAGE_FOLDER,
        "tables": {name: part(table) for name, table in data.tables()},
        "texts": [part(data.texts(slice(start, start + TEXTS_PER_PART))) for start in starts],
        "textsPerPart": TEXTS_PER_PART,
    }
    html = Template(page).substitute(
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
        data="\n".join([_element("data", to_json(data.first_screen() | parts)), *elements]),
    )
    path.write_bytes(html.encode())


def _element(name: str, json: bytes) -> str:
    text = json.decode().replace("<", "\\u003c")  # so that no text can close the element
    return f'<script id="{name}" type="application/json">{text}</script>'
