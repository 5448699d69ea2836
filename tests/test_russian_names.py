"""Russian names: their cases and genders, and their chains across documents."""

import pytest
from hypothesis import given, strategies

from corefweave import Document, load
from corefweave.text.collection import Collection
from corefweave.text.lang import language

RUSSIAN = language("ru")


def names(text):
    sentences = Collection([Document(id="a", text=text)], RUSSIAN).sentences
    return RUSSIAN.find_names([sentence.words for sentence in sentences])


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Премию вручили Анне Петровне Ухалиной.", ["Анна Петровна Ухалина"]),
        ("Он спорил с Ильёй Залесским в Нижнем Новгороде.", ["Илья Залесский", "Нижний Новгород"]),
        ("Это письмо от П. И. Ковалёва.", ["П. И. Ковалёв"]),
        ("Иванова сказала, что уедет.", ["Иванова"]),
        ("Об этом узнали от Иванова.", ["Иванов"]),
        ("Пришёл Олег Иванов. Жена Иванова ждала.", ["Олег Иванов", "Иванов"]),
        ("Это решение главы Минфина Антона Смирнова.", ["Минфин", "Антон Смирнов"]),
        ("Акции «Северного ветра» выросли.", ["Северный ветер"]),
        ("Дело передали Верховному суду России.", ["Верховный суд России", "Россия"]),
        ("Он сказал: «Мы победим».", []),
    ],
)
def test_names_are_found_and_put_in_the_nominative(text, labels):
    assert [found.label for found in names(text)] == labels


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Пётр Ковалёв спорил с Петром Ковалевым.", True),
        ("Пётр Ильич Ковалёв спорил с П. Ковалёвым.", True),
        ("Пётр Ильич Ковалёв спорил с Петром Олеговичем Ковалёвым.", False),
        ("Александр Иванов спорил с Александрой Ивановой.", False),
        ("Иванов спорил с Ивановой.", False),
        ("Гарри Ньюсом спорил с Гарри Ньюсомом.", True),
    ],
)
def test_who_may_be_one_person(text, same):
    one, other = (found.name.words for found in names(text))
    assert RUSSIAN.may_be_one_person(one, other) == same


def test_names_link_across_articles_and_a_result_can_be_added_to(tmp_path):
    texts = {
        "a": "Мэр Твери Олег Иванов открыл завод компании «Северсталь». Он поблагодарил рабочих.",
        "b": "Суд вызвал Олега Иванова. Адвокат Мария Иванова подала иск к «Северстали».",
    }
    model = load(lang="ru", scope="collection")
    model.resolve(texts).save(tmp_path)
    result = model.resolve({"c": "В Твери выступила Мария Иванова."}, previous=tmp_path, add=True)
    found = {chain.label: (chain.type, chain.documents) for chain in result.chains}
    assert found["Олег Иванов"] == ("person", ("a", "b"))
    assert found["Мария Иванова"] == ("person", ("b", "c"))
    assert found["Северсталь"] == ("organization", ("a", "b"))
    assert found["Тверь"] == ("place", ("a", "c"))
    assert result.resolved_texts["a"].endswith("Олег Иванов поблагодарил рабочих.")
    assert sum(len(story.documents) for story in result.stories) == 3


PIECES = 'Иван Иванова А . « » " - аль- де МИД России по Верховный суд ё И II РИА Jay , сказала'


@given(strategies.lists(strategies.sampled_from(PIECES.split()), max_size=14))
def test_any_words_give_names_that_lie_in_them(pieces):
    for found in names(" ".join(pieces)):
        assert found.words and found.label and all(found.name.words)
