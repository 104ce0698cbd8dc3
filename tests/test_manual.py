"""The manual's Python examples, run as they stand."""

import re
import shutil
from pathlib import Path

TESTS = Path(__file__).parent


def test_the_python_page_runs_from_top_to_bottom(home, capsys):
    shutil.copytree(TESTS / "stored/format-1/home", home)
    page = (TESTS.parent / "docs/python.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert len(names["epochs"]) == 20 and "dog 1.0" in capsys.readouterr().out.replace("0.999", "1.0")
