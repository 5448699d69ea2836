"""Time `corefweave resolve` on a tenth of a collection, on all of it, and with 20 articles added.

The collections are for research only, and are not downloaded: put `reuters21578.zip` in the folder
`reuters` of --data-dir, or `allsides.zip` in `allsides`.
"""

import html
import re
import shutil
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

from common import options, show, workspace

from corefweave import Document
from corefweave.corpora.allsides import read_year

ADDED = 20
ITEM = re.compile(
    r'NEWID="(\d+)".*?<DATE>\s*(\d+-\w+-\d{4}).*?<TITLE>(.*?)</TITLE>.*?<BODY>(.*?)(?:&#3;)?</BODY>',
    re.DOTALL,
)


def reuters(data_dir):
    """In the order of their publication."""
    with ZipFile(data_dir / "reuters/reuters21578.zip") as files:
        sgml = b"".join(files.read(n) for n in sorted(files.namelist()) if n.endswith(".sgm"))
    for found in filter(None, map(ITEM.search, sgml.decode("latin-1").split("</REUTERS>"))):
        number, day, title, body = map(html.unescape, found.groups())
        text = title + "\n\n" + body.replace("\n    ", "\n\n")  # an indent begins a paragraph
        yield Document(id=number, text=text, date=str(datetime.strptime(day, "%d-%b-%Y").date()))


def allsides(data_dir):
    return sorted(read_year(data_dir / "allsides/allsides.zip"), key=lambda document: document.date)


COLLECTIONS = {"reuters": reuters, "allsides": allsides}

if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--collection", choices=COLLECTIONS, default="reuters")
    parser.add_argument("--keep", type=Path, help="a folder to keep the whole run's result in")
    parser.add_argument("--every", type=int, default=1, help="take only every nth article")
    arguments = parser.parse_args()
    every = list(COLLECTIONS[arguments.collection](arguments.data_dir))[:: arguments.every]
    first, later = every[:-ADDED], every[-ADDED:]
    with workspace(arguments.model) as space:
        show(f"{len(first) // 10} articles", tenth := space.resolve(first[: len(first) // 10]))
    with workspace(arguments.model) as space:
        whole = space.resolve(first)
        ratio = whole["seconds"] / tenth["seconds"]
        show(f"{len(first)} articles", whole | {"times_the_tenth": ratio})
        if arguments.keep:
            shutil.copytree(space.output, arguments.keep, dirs_exist_ok=True)
        added = space.resolve(later, "--add")
        share = added["seconds"] / whole["seconds"]
        show(f"{ADDED} added", added | {"share_of_the_first_run": share})
