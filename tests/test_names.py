"""One name for one class."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = [
    file
    for package in ROOT.glob("*/__init__.py")
    if package.parent.name not in ("tests", "scripts")
    for file in package.parent.rglob("*.py")
]


def test_no_two_public_classes_share_a_name():
    nodes = (node for file in FILES for node in ast.parse(file.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef) and not node.name.startswith("_"))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
