import re

import pytest

from dreamwalking.protocol.schema import generated_files
from dreamwalking.protocol.wording import TABLES, prompt


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generated_files().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run `python -m dreamwalking.protocol.schema`."


@pytest.mark.parametrize("language", sorted(TABLES.keys() - {"en"}))
def test_a_language_has_every_sentence_with_the_same_blanks(language):
    def blanks(table):
        return {(part, key): set(re.findall(r"{\w*}", text)) for part in table for key, text in table[part].items()}

    assert blanks(TABLES[language]) == blanks(TABLES["en"])


def test_a_new_table_reaches_the_engine_and_both_clients_with_english_for_its_gaps(monkeypatch):
    monkeypatch.setitem(TABLES, "de", {"prompts": {"break": "Mach eine Pause."}, "captions": {"back": "Zurück"}})
    assert [prompt(key, "de") for key in ("break", "paused", "gap")] == ["Mach eine Pause.", "Paused.", ""]
    holding = [path.name for path, text in generated_files().items() if '"Zurück"' in text]
    assert holding == ["captions.generated.json", "dw_wording.h"]
