"""Adding to a result without resolving all of it again."""

import logging
import shutil

import numpy as np
import pyarrow as pa
import pytest
from helpers import resolve

from corefweave import Document, Mention, read_documents, score, write_documents
from corefweave.components.links import chains_of
from corefweave.results.growing import context, growth
from corefweave.results.naming import name_chains, with_new_ids
from corefweave.results.store import schemas
from corefweave.text.collection import Collection

FOOTER = "\n\nSign up for our newsletter to get the best of our reporting every morning."
TEXTS = {
    "bridge": "Mayor Ann Holt opened the Vell bridge. She thanked the builders of the bridge.",
    "bank": "Norvik Bank bought its rival Tessel. The bank paid in shares.",
    "frost": "A late frost ruined the apricot harvest. Growers asked Bo Tan for help.",
    "chess": "Ida Roth won the chess title. Her last game took six hours.",
    "ferry": "The night ferry ran aground off Marsk. Its passengers were taken ashore.",
}
STORED = [Document(id=name, text=text + FOOTER) for name, text in TEXTS.items()]
NEW = Document(id="new", text="Ida Roth will play a chess match. Ann Holt invited her." + FOOTER)


@pytest.fixture(autouse=True)
def any_result_grows(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "corefweave")
    for name in ("LEAST_DOCUMENTS", "MOST_ADDED", "MOST_CONTEXT"):
        monkeypatch.setattr(growth, name, 1)
    monkeypatch.setattr(context, "NEAREST", 1)


def chain_with(result, words):
    (chain,) = (c for c in result.chains if any(words in m.text for m in c.mentions))
    return chain


def add(model, earlier, *documents, **options):
    """It also checks that the links make the chains, as the page takes them to."""
    result = model.resolve(documents, previous=earlier, add=True, **options)
    store = result._store
    parts = chains_of(store.links.to_pandas(), len(store.mentions))
    assert len({*zip(parts, store.chain_of, strict=True)}) == len({*parts}) == len(store.chains)
    return result


def test_a_name_joins_its_chain_in_another_story(model, caplog):
    before = model.resolve(STORED)
    after = add(model, before, NEW)
    assert "bear on the new ones: 2." in caplog.text
    holt = chain_with(after, "Ann Holt")
    assert (holt.id, holt.documents) == (chain_with(before, "Ann Holt").id, ("bridge", "new"))
    assert {c.label for c in after.changes if c.change == "grew"} >= {"Ann Holt", "Ida Roth"}
    assert after.documents[:-1] == before.documents
    assert "newsletter" not in {m.text.split()[-1] for c in after.chains for m in c.mentions}
    assert "Ann Holt invited Ida Roth" in after.resolved_texts["new"]


def test_it_gives_nearly_what_one_run_does(model, stories, monkeypatch):
    monkeypatch.setattr(context, "NEAREST", 3)
    raw = [Document(id=story.id, text=story.text) for story in stories[:22]]
    later = raw[3::7]
    result = model.resolve([document for document in raw if document not in later])
    for document in later:
        result = add(model, result, document)
    assert result._result.ledger.added == len(later)
    whole = model.resolve(raw)
    report = score(whole.documents, result.documents, singletons="drop")
    assert min(report[kind]["conll"] for kind in ("event", "entity")) > 90
    assert {frozenset(s.documents) for s in result.stories} == {
        frozenset(s.documents) for s in whole.stories
    }


def test_a_copy_is_a_duplicate_and_shares_its_originals_chains(model):
    after = add(model, model.resolve(STORED), Document(id="copy", text=STORED[1].text))
    assert after.documents[-1].mentions == after.documents[1].mentions
    assert [story.duplicates for story in after.stories if story.duplicates] == [("copy",)]
    assert chain_with(after, "Norvik").independent_documents == 1


def test_corrections_and_listed_names_hold(model):
    label = {"label": "The champion", "mention": ["chess", 0, 8]}
    names = [{"name": "Bo Tan", "aliases": "Uncle Apricot", "id": "7"}, "Eli Marsh"]
    before = model.resolve(STORED, corrections=[label], names=names)
    text = "Ida Roth met Uncle Apricot at a chess game. Eli Marsh watched."
    after = add(model, before, Document(id="new", text=text))
    assert after._result.ledger.added == 1
    assert chain_with(after, "Ida Roth").label == "The champion"
    tan = chain_with(after, "Uncle Apricot")
    assert (tan.label, tan.external_id, tan.documents) == ("Bo Tan", "7", ("frost", "new"))
    assert ("Eli Marsh", "new") in {(change.label, change.change) for change in after.changes}


def test_a_listed_wording_that_the_model_missed_joins_its_chain(model):
    before = model.resolve(STORED, names=["apricot"])
    after = add(model, before, Document(id="new", text="The apricot harvest failed."))
    assert [c.documents for c in after.chains if c.label == "apricot"] == [("frost", "new")]


def test_a_corrected_chain_takes_a_listed_name_that_comes_later(model):
    correction = {"type": "organization", "mention": ["chess", 0, 8]}
    before = model.resolve(
        STORED, corrections=[correction], names=[{"name": "Ida Maria Roth", "id": "7"}]
    )
    text = "Ida Maria Roth won the chess title. Ida Roth played for six hours."
    roth = chain_with(add(model, before, Document(id="new", text=text)), "Ida Maria")
    assert (roth.label, roth.external_id, roth.type) == ("Ida Maria Roth", "7", "organization")
    assert roth.documents == ("chess", "new")


def test_a_detached_event_takes_in_no_stored_chain(model):
    again = Document(id="again", text="Norvik Bank bought Tessel on Monday, the company said.")
    before = model.resolve([*STORED, again], corrections=[{"detach": ["again", 12, 18]}])
    after = add(
        model, before, Document(id="new", text="Norvik Bank bought Tessel for two billion.")
    )
    bought = [c.documents for c in after.chains if c.mentions[0].text == "bought"]
    assert sorted(map(len, bought)) == [1, 2]
    assert not any({"bank", "again"} <= {*documents} for documents in bought)


def test_a_new_story_has_its_documents_title(model):
    new = Document(id="new", text="A volcano erupted in Zembla. Ash fell.", title="Volcano wakes")
    after = add(model, model.resolve(STORED), new)
    assert [story.title for story in after.stories if "new" in story.documents] == ["Volcano wakes"]


def test_documents_without_words_in_other_languages_or_with_their_own_mentions(model):
    french = "Le maire a ouvert le pont de la ville lundi, et il a remercié tous les ouvriers."
    own = Mention(start=0, end=8, kind="entity", note="mine")
    result = model.resolve(STORED)
    for name, text, mentions in (
        ("a", "", None),
        ("b", french, None),
        ("c", "Ida Roth won.", [own]),
    ):
        result = add(model, result, Document(id=name, text=text, mentions=mentions))
    assert (result._result.ledger.added, result.other_languages) == (3, {"b": "fr"})
    assert [mention.note for mention in result.documents[-1].mentions] == ["mine"]
    assert chain_with(result, "Ida Roth").documents == ("chess", "c")
    again = add(model, result, STORED[0])
    assert (again.changes, again.chains) == ([], result.chains)


def test_a_date_is_read_as_the_whole_collection_shows(model):
    days = ["25/01/2024", *["02/01/2024"] * 4]
    dated = [d.model_copy(update={"date": day}) for d, day in zip(STORED, days, strict=True)]
    new = Document(id="new", text="Norvik Bank closed on Monday.", date="01/02/2024")
    after = add(model, model.resolve(dated), new)
    assert str(chain_with(after, "Norvik").last_date) == "2024-02-01"
    assert (after._result.ledger.added, chain_with(after, "closed").when) == (1, "2024-01-29")


@pytest.mark.parametrize(
    ("documents", "options"),
    [
        ([NEW], {"threshold": 0.9}),
        ([NEW], {"remove": "ferry"}),
        ([NEW], {"names": ["Bo Tan"]}),
        ([NEW], {"corrections": [{"detach": ["chess", 0, 8]}]}),
        ([NEW, Document(id="bank", text="Norvik Bank sold Tessel.")], {}),
    ],
)
def test_any_other_change_resolves_everything(model, documents, options):
    assert add(model, model.resolve(STORED), *documents, **options)._result.ledger.added == 0


def test_everything_is_resolved_again_once_enough_was_added(model, monkeypatch):
    monkeypatch.setattr(growth, "MOST_ADDED", 0.25)
    result, counts = model.resolve(STORED), []
    for number in range(3):
        result = add(
            model, result, Document(id=f"new {number}", text=f"Bo Tan sold {number} figs.")
        )
        counts.append(result._result.ledger.added)
    assert counts == [1, 0, 1]


def test_a_stored_mention_that_is_not_found_again_stays(model, monkeypatch):
    before = model.resolve(STORED)
    reporter = model._pipeline.components["reporter"]

    def on_another_processor(state, runtime):
        state = reporter(state, runtime)
        return state.with_documents(
            d if d.id == "new" else d.model_copy(update={"mentions": d.mentions[:-1]})
            for d in state.collection.documents
        )

    on_another_processor.words_per_second = np.inf
    monkeypatch.setitem(model._pipeline.components, "reporter", on_another_processor)
    assert add(model, before, NEW).documents[:-1] == before.documents


def test_copies_of_a_lone_mention_have_ids_of_their_own_which_last():
    mentions = [Mention(start=3, end=9, kind="event")]
    copies = [Document(id=str(n), text="It rained.", mentions=mentions) for n in range(4)]
    whole = name_chains(Collection(copies), range(4))
    assert len(set(whole)) == 4
    assert name_chains(Collection(copies[:2]), range(2)) == whole[:2]
    unnamed, taken = pa.nulls(2, pa.large_string()), pa.chunked_array([whole[:2]])
    later = with_new_ids(Collection(copies[2:]), np.arange(2), np.arange(2), unnamed, taken)
    assert later.to_pylist() == whole[2:]


def test_a_store_with_other_columns_is_not_read_but_the_ids_stay(
    model, tmp_path, monkeypatch, caplog
):
    with monkeypatch.context() as other_version:
        other_version.setitem(schemas.ROLES, "event", pa.int64())
        (before := model.resolve(STORED)).save(tmp_path / "out")
    after = add(model, tmp_path / "out", NEW)
    assert "bear on the new ones" not in caplog.text
    assert chain_with(after, "Ann Holt").id == chain_with(before, "Ann Holt").id


def test_the_folder_grows_as_a_result_in_memory_does(model, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    write_documents("new.jsonl", [NEW])
    before = model.resolve(STORED)
    before.save("out", graphml=True, resolved_text=True)
    for name in ("damaged", "edited"):
        shutil.copytree("out", name)
    resolve("new.jsonl", "-o", "out", "--add")
    add(model, before, NEW).save("memory", graphml=True, resolved_text=True)
    assert caplog.text.count("bear on the new ones") == 2
    for path in (tmp_path / "memory").glob("[!.]*"):
        assert path.read_bytes() == (tmp_path / "out" / path.name).read_bytes(), path.name

    (tmp_path / "damaged/.result/links.parquet").write_bytes(b"PAR1")
    write_documents("edited/documents.jsonl", read_documents("edited/documents.jsonl")[1:])
    for name, count in (("damaged", 6), ("edited", 5)):
        resolve("new.jsonl", "-o", name, "--add")
        assert len(read_documents(f"{name}/documents.jsonl")) == count
    assert caplog.text.count("bear on the new ones") == 2

    monkeypatch.setattr(growth, "LEAST_DOCUMENTS", 200)
    resolve("-o", "out")
    assert not any((tmp_path / "out").glob(".result/*"))
