"""What each round of the cheap scorers gives on ECB+ dev, and which errors remain at the end."""

from collections import Counter

from common import conll, options, show, split_of

from corefweave import load
from corefweave.components.pairs.contexts import MentionContext
from corefweave.components.pairs.decisions import best_threshold
from corefweave.components.pairs.scorer import Scorer
from corefweave.components.subtopics.grouping import cluster_documents, make_blocks
from corefweave.config import ModelSettings
from corefweave.documents import KINDS
from corefweave.encoders.vectors import Vectors
from corefweave.model.description import read_description
from corefweave.model.shipped import find_model
from corefweave.storage.files import cache_folder
from corefweave.text.collection import Collection


def error_shares(collection, subtopics, kind, key, response):
    """The B³ loss of `response` against `key`, in percent, by what the two mentions are."""
    mentions = [MentionContext(collection, member) for member in collection.mentions]
    members = {}
    for member, mention in enumerate(mentions):
        if mention.place.kind == kind:
            members.setdefault(key[member], []).append(member)

    def cause(one, other):
        if subtopics[mentions[one].place.document] != subtopics[mentions[other].place.document]:
            return "other subtopic"
        if any(mentions[one].pronoun + mentions[other].pronoun):
            return "pronoun"
        return "same head" if mentions[one].head == mentions[other].head else "other head"

    loss = Counter()
    for chain in members.values():
        for one in chain:
            for other in chain:
                loss[cause(one, other)] += (response[one] != response[other]) / len(chain)
    return {name: 100 * value / loss.total() for name, value in loss.most_common()}


def show_rounds(folder, settings, effort, collection, subtopics):
    mentions = range(len(collection.mentions))
    blocks = make_blocks(collection, subtopics, settings.subtopics.block_mentions)
    scorer = Scorer.load(folder / f"scorer-{effort}.safetensors")
    vectors = [
        Vectors(collection, encoder, cache_folder() / "vectors")
        for encoder in settings.encoders(effort)
    ]
    first = scorer.first_round(collection, blocks, vectors)
    rounds = {"first": first, "second": scorer.second_round(collection, blocks, first)}
    for name, pairs in rounds.items():
        trials = {
            k: best_threshold(collection, mentions, pairs, k, "average_link", 0) for k in KINDS
        }
        show(f"{effort} scorer, {name} round", {k: trial.conll for k, trial in trials.items()})


def main():
    arguments = options(__doc__).parse_args()
    arguments.model = arguments.model or "plain"
    dev = split_of("ecbplus", "dev", arguments.data_dir)
    collection = Collection(dev)
    for effort in arguments.effort:
        model = load(arguments.model, effort=effort)
        folder = find_model(arguments.model)
        settings = ModelSettings(**read_description(folder).settings)
        subtopics = cluster_documents(collection, settings.subtopics)
        show_rounds(folder, settings, effort, collection, subtopics)
        resolved = model.resolve(dev).documents
        show(effort, conll(dev, resolved))
        gold, predicted = collection.gold_chains(), Collection(resolved).gold_chains()
        for kind in KINDS:
            for name, sides in (("missed", (gold, predicted)), ("false", (predicted, gold))):
                shares = error_shares(collection, subtopics, kind, *sides)
                show(f"{effort}, {kind}, {name} links", shares)


if __name__ == "__main__":
    main()
