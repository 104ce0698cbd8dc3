"""A lab's own language, from the manual's table to what the participant reads and says."""

import re
import tomllib
from pathlib import Path

import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.base.languages import own_table, table_path
from dreamwalking.cli.language import language
from dreamwalking.configs.settings import Settings
from dreamwalking.retrieval.language import everyday
from dreamwalking.retrieval.language.grammar import grammar_of
from dreamwalking.retrieval.language.kinds import Kinds
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.session.engine.engine import Engine
from dreamwalking.session.engine.plan import Plan
from dreamwalking.session.engine.view import view
from dreamwalking.speech.hear import judge
from dreamwalking.speech.languages import language_of
from dreamwalking.speech.lexicon import Lexicon
from dreamwalking.tests.lab import CATALOGUE, CONCEPT

PAGE = (Path(__file__).parents[2] / "docs/speech.md").read_text(encoding="utf-8")
GERMAN = re.search(r"```toml\n(\[prompts\].*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def write():
    def forget():
        for remembered in (own_table, grammar_of, everyday.meanings):
            remembered.cache_clear()

    def write(text):
        table_path("de").parent.mkdir(parents=True, exist_ok=True)
        table_path("de").write_text(text, encoding="utf-8-sig", newline="\r\n")  # as Notepad saves it
        forget()

    yield write
    forget()


def test_one_table_gives_prompts_captions_kinds_and_words_with_english_for_its_gaps(write):
    write(GERMAN)
    engine = Engine(Plan(mode="live", agenda=()), Settings().changed("speech", language="de"))
    assert [engine.text(key) for key in ("break", "paused")] == ["Machen Sie eine Pause.", "Paused."]
    assert '"captions":{"progress":"{done} von {total}"}' in view(engine, False).to_text()
    assert {"ein Tier", "a bird"} <= {kind.name("de") for kind in Kinds(CATALOGUE.ids, {}).all}
    vocabulary = Vocabulary(CATALOGUE, "de")
    said = {
        "Hund": "Hund",
        "Es war ein Hund.": "Hund",
        "Hunde": "Hund",
        "cup": "cup",
        "kein Hund": None,
        "nie Hund": None,
    }
    assert {text: (sense := vocabulary.resolve(text)) and sense.word for text in said} == said
    assert vocabulary.require("dog") == vocabulary.require("Hund") == CONCEPT["dog"]
    lexicon = Lexicon(vocabulary.phrases(), language_of("de"))
    assert [judge({text: 1.0}, lexicon).text for text in ("Ein Hund.", "Kein Hund.")] == ["Hund", None]


def test_the_command_starts_an_empty_table_and_then_names_its_slips(write, capsys):
    language("de")
    empty = table_path("de").read_text(encoding="utf-8")
    assert tomllib.loads(empty)["words"] == dict.fromkeys(CATALOGUE.ids, "")
    write(empty.replace(f'{CONCEPT["dog"]} = ""', f'{CONCEPT["dog"]} = "Hund"'))
    language("de")
    assert "words: 1 of 468" in capsys.readouterr().out
    slips = {
        GERMAN.replace("{total}", "{gesamt}"): "must have {done} and {total}",
        GERMAN.replace("break =", "brake ="): "no entry `brake`",
        GERMAN.replace("[kinds]", "[Arten]"): "none of its sections",
        GERMAN.replace('"ein Tier"', "„ein Tier“"): "straight quotes",
        f'{GERMAN}{CONCEPT["cup"]} = "Hund"': "dog and cup have the same name",
    }
    for text, cause in slips.items():
        write(text)
        with pytest.raises(InputError, match=re.escape(cause)):
            language("de")
