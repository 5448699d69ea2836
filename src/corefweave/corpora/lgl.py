"""The Local-Global Lexicon (Lieberman et al. 2010): small newspapers, with many places that share
a name. A toponym's chain is its GeoNames id. The texts are their publishers', so it only evaluates.
"""

from hashlib import sha256
from pathlib import Path
from xml.etree import ElementTree

from corefweave.corpora.corpus import GITHUB, Corpus, by_split, files_at
from corefweave.documents import Document, Mention


def read(path: Path) -> list[Document]:
    """A newspaper's articles are all in one split."""
    documents = []
    for number, article in enumerate(ElementTree.parse(path).iter("article")):
        feed = int(sha256(article.findtext("feedid", "").encode()).hexdigest(), 16)
        toponyms = {
            (int(toponym.findtext("start", "")), int(toponym.findtext("end", ""))): tag
            for toponym in article.iter("toponym")
            if (tag := toponym.find("gaztag")) is not None
        }
        mentions = tuple(
            Mention(start=start, end=end, kind="entity", chain=tag.attrib["geonameid"])
            for (start, end), tag in sorted(toponyms.items())
        )
        text, day = article.findtext("text", ""), article.findtext("dltime", "")[:10]
        split = "test" if feed % 4 else "dev"
        document = Document(id=str(number), text=text, mentions=mentions, annotated=(), split=split)
        documents.append(document.model_copy(update={"date": day}))
    return documents


_FILES = files_at(
    f"{GITHUB}/milangritta/Pragmatic-Guide-to-Geoparsing-Evaluation/"
    "6947d464da1904e5ce68e90ea906997eb02ea73f/data/Corpora",
    {"lgl.xml": None},
)
CORPUS = Corpus("lgl", read, _FILES, by_split(["documents"], dev=[1], test=[1]), complete=False)
