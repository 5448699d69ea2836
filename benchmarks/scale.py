"""Time `corefweave resolve` on raw articles against a tenth as many.

No corpus here is large enough, so articles are dealt from the sentences of ECB+'s stories. Each
story gets names of its own, and each sentence a changed word, so that the cache saves nothing.
"""

import random
from pathlib import Path

from common import options, run_product, show, split_of

from corefweave import Document, write_documents
from corefweave.documents import MAX_CHARACTERS
from corefweave.text.collection import Collection
from corefweave.text.lang import ENGLISH
from corefweave.text.words import render

SHAPES = {"many-stories": 25, "one-story": 10**9}  # articles on each


def story_sentences(data_dir):
    collection, stories = Collection(split_of("ecbplus", "train", data_dir)), {}
    for sentence in collection.sentences:
        if len(sentence.words) > 8:
            story = collection.documents[sentence.document].subtopic
            stories.setdefault(story, []).append(sentence.words)
    return sorted(stories.values(), key=len, reverse=True)


def articles(stories, count, per_story, least_words):
    rng = random.Random(0)
    vocabulary = sorted(
        {w for story in stories for words in story for w in words if ENGLISH.is_content(w)}
    )
    names = [word for word in vocabulary if word.istitle()]
    for number in range(count):
        if number % per_story == 0:
            sentences = stories[number // per_story % len(stories)]
            renamed = dict(zip(names, rng.sample(names, len(names)), strict=True))
        paragraphs, size = [], 0
        while size < least_words:
            first, *words = rng.choice(sentences)
            words = [renamed.get(word, word) for word in words]
            words[rng.randrange(len(words) - 1)] = rng.choice(vocabulary)
            paragraphs.append(render([first, *words])[0])
            size += len(paragraphs[-1].split())
        yield Document(id=str(number), text="\n\n".join(paragraphs))


def main():
    parser = options(__doc__)
    parser.add_argument("--articles", type=int, default=5000)
    parser.add_argument("--shape", choices=SHAPES, nargs="+", default=SHAPES)
    parser.add_argument("--keep", type=Path, help="a folder to keep the results in")
    parser.add_argument("--words", type=int, default=400, help="in each article")
    parser.add_argument("--write", type=Path, help="only write the articles, to this file")
    parser.add_argument("--joined", action="store_true", help="also time them as one text")
    parser.set_defaults(effort=["fast"])
    arguments = parser.parse_args()
    stories = story_sentences(arguments.data_dir)
    if arguments.write:
        some = articles(stories, arguments.articles, SHAPES["many-stories"], arguments.words)
        write_documents(arguments.write, some)
        return
    for effort, shape in ((e, s) for e in arguments.effort for s in arguments.shape):
        baseline = None
        for count in (arguments.articles // 10, arguments.articles):
            documents = list(articles(stories, count, SHAPES[shape], arguments.words))
            keep = arguments.keep and arguments.keep / f"{effort}-{shape}-{count}"
            cost = run_product(documents, arguments.model, "--effort", effort, keep=keep)[0]
            baseline = baseline or cost["seconds"]
            words = sum(len(document.text.split()) for document in documents)
            figures = {"words": words, **cost, "times_the_tenth": cost["seconds"] / baseline}
            show(f"{effort}, {shape}, {count} articles", figures)
        if arguments.joined:
            text = "\n\n".join(document.text for document in documents)[:MAX_CHARACTERS]
            whole = run_product([Document(id="all", text=text)], arguments.model)[0]
            ratio = whole["seconds"] / len(text.split()) / (cost["seconds"] / words)
            show(f"{shape}, as {len(text)} characters", whole | {"times_the_articles": ratio})


if __name__ == "__main__":
    main()
