import json
import shutil
from contextlib import chdir

import pytest
from made_up import concluded

from corefweave import load, score
from corefweave.config import ModelSettings, NewsSettings
from corefweave.documents import as_documents
from corefweave.model.description import read_description
from corefweave.model.known_answer import THRESHOLD, _holds, write_known_answer
from corefweave.model.shipped import BRIDGED, NEWS, PLAIN, find_model, shipped_model
from corefweave.workflow.configuring import load_config

ARTICLES = [
    "A strong earthquake struck Valmora on Monday. Mayor Ines Calder said that 12 people died.",
    "Twelve people died on Monday when an earthquake hit Valmora, Ines Calder told reporters.",
    "Norvik Bank bought its rival Tessel for $2 billion, and will close forty branches.",
]


@pytest.mark.parametrize("fixture", ["model", "accurate"])
def test_the_shipped_model_resolves_stories_that_it_never_saw(stories, fixture, request):
    resolution = request.getfixturevalue(fixture).resolve(stories)
    report = score(stories, resolution.documents)
    assert report["event"]["conll"] > 70
    assert report["entity"]["conll"] > 80


def test_the_shipped_model_reads_raw_text():
    found = load().resolve([f"😀 {text}" for text in ARTICLES]).chains
    shared = {(chain.kind, chain.mentions[0].text) for chain in found if len(chain.documents) > 1}
    assert ("event", "earthquake") in shared
    assert any(kind == "entity" and "Calder" in text for kind, text in shared)
    assert all(chain.documents == ("2",) for chain in found if "2" in chain.documents)


@pytest.mark.parametrize("others", [[], ARTICLES[2:]])
def test_an_article_alone_on_its_story_has_its_own_chains(others):
    text = "Maria Lopez resigned after police raided her office. The raid angered Lopez."
    found = load().resolve([text, *others]).chains
    wordings = [{mention.text for mention in chain.mentions} for chain in found]
    assert {"raided", "raid"} in wordings
    assert {"Maria Lopez", "her", "Lopez"} in wordings


def test_chains_cross_the_blocks_of_a_large_story(stories, tmp_path):
    path = shutil.copytree(PLAIN, tmp_path / "model") / "model.json"
    description = json.loads(path.read_text())
    description["settings"]["subtopics"]["block_mentions"] = 20  # room for one document
    path.write_text(json.dumps(description))
    write_known_answer(path.parent)
    found = load(path.parent).resolve(stories[:3]).chains
    assert any("dam" in chain.label and len(chain.documents) == 3 for chain in found)


def test_only_the_bridged_model_explains_links_by_bridges_and_trees(stories):
    for name in ("plain", "bridged"):
        links = load(name, effort="accurate").resolve(stories[:3])._store.links.to_pandas()
        read = links[links.source == "resolver"]
        assert len(read)
        assert any(map(len, read.bridge)) == any(map(len, read.path)) == (name == "bridged")


def test_a_users_model_named_bridged_comes_before_the_packaged_one(tiny_model, tmp_path):
    with chdir(tmp_path):
        (tmp_path / "bridged").mkdir()  # as `-o bridged` leaves it
        assert find_model("bridged") == BRIDGED
        shutil.copytree(tiny_model, "bridged", dirs_exist_ok=True)
        assert find_model("bridged").samefile("bridged")


@pytest.mark.parametrize(("name", "preset"), [("plain", "ecbplus-plain"), ("bridged", "ecbplus")])
def test_each_english_model_is_what_its_preset_describes(name, preset):
    folder, config = find_model(name), load_config({"preset": preset})
    settings = config.model_dump(include=set(ModelSettings.model_fields))
    assert ModelSettings(**read_description(folder).settings).model_dump() == settings
    for path in (path for stage in config.reuse for path in BRIDGED.glob(f"{stage}*")):
        assert (folder / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("folders", "limit"),
    [([NEWS, PLAIN, BRIDGED], 90e6), ([shipped_model("ru", "document")], 10e6)],
)
def test_the_shipped_models_are_small(folders, limit):
    assert 0 < sum(path.stat().st_size for folder in folders for path in folder.iterdir()) < limit


def test_the_russian_model_is_what_its_preset_describes():
    settings = read_description(shipped_model("ru")).settings
    wanted = load_config({"preset": "rucoco"}).model_dump(mode="json", include=set(settings))
    assert settings == wanted


def test_the_default_model_is_what_its_preset_describes():
    wanted = load_config({"preset": "news"}).model_dump(include=set(NewsSettings.model_fields))
    assert NewsSettings(**read_description(NEWS).settings).model_dump() == wanted


def test_the_default_models_events_cross_the_blocks_of_a_large_story(stories, tmp_path):
    path = shutil.copytree(NEWS, tmp_path / "model") / "model.json"
    description = json.loads(path.read_text())
    description["settings"]["stories"]["block_mentions"] = 90
    path.write_text(json.dumps(description))
    texts = [
        f"{story.text} {ending}"
        for story in stories[:3]
        for ending in ("Rain fell.", "More follows.")
    ]
    state = load(path.parent)._pipeline.resolve(as_documents(texts), None)
    result = concluded(state, [*map(str, range(len(texts)))])
    keys, blocks = [*state.collection.mention_keys()], state.mention_attributes["block"]
    block_of = {key[0]: block for key, block in zip(keys, blocks, strict=True)}
    inquiry = next(
        c for c in result.chains if c.kind == "event" and c.mentions[0].text == "inquiry"
    )
    assert set(inquiry.documents) == {"0", "1", "4", "5"}
    assert len({block_of[document] for document in inquiry.documents}) > 1


def test_a_link_that_rounds_below_the_threshold_is_no_change_of_answer():
    edge = dict.fromkeys("abc", THRESHOLD + 0.01)
    assert _holds(edge | {"d": 0.9}, {"d": 0.9})
    assert not _holds(dict.fromkeys("abc", 0.2) | {"d": 0.9}, {"d": 0.9})
