"""Every public function that takes or returns an array says what shape it has."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = sorted({path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests"} | {"scripts"})
ARRAY = re.compile(r"\b(ndarray|NDArray|ArrayLike|Tensor|Floats|Ints|Mask)\b")
SIZE = r"(?:\.\.\.|[\w +*]+)"
SHAPE = re.compile(rf"\((?=[^()]*(?:\bn_|\bn\b|\d|width|\.\.\.)){SIZE},(?: {SIZE},?)*\)|\b(?:any|same) shape\b")
"""As in (n_trials, n_channels), (width,) or (..., 3). Elementwise work may say "any shape" or "same shape"."""


def lacking_shapes(source):
    """Yield the public functions and methods on arrays whose docstring, or for `__init__` the class's, has no shape."""
    tree = ast.parse(source)
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef) and node.name[0] != "_"}
    for owner in (tree, *classes.values()):
        bases = [classes[name] for name in map(ast.unparse, getattr(owner, "bases", ())) if name in classes]
        inherited = {getattr(node, "name", "") for base in bases for node in base.body}
        for node in (each for each in owner.body if getattr(each, "name", "") not in inherited):
            if isinstance(node, ast.FunctionDef) and (node.name[0] != "_" or node.name in ("__init__", "__call__")):
                types = [each.annotation for each in ast.walk(node.args) if isinstance(each, ast.arg)] + [node.returns]
                told = [node, owner] if node.name == "__init__" else [node]
                text = " ".join(" ".join(ast.get_docstring(each) or "" for each in told).split())
                if any(each and ARRAY.search(ast.unparse(each)) for each in types) and not SHAPE.search(text):
                    yield f"{node.lineno} {node.name}"


@pytest.mark.parametrize("folder", FOLDERS)
def test_public_functions_on_arrays_give_their_shapes(folder):
    files = {path.relative_to(ROOT).as_posix(): path for path in sorted((ROOT / folder).rglob("*.py"))}
    sources = {name: path.read_text(encoding="utf-8") for name, path in files.items()}
    assert sources
    lacking = [f"{name}:{found}" for name, source in sources.items() for found in lacking_shapes(source)]
    assert not lacking, "\n".join(lacking)


def test_a_remark_in_brackets_is_no_shape():
    source = 'def mean(x: Floats):\n """Average (slowly, though)."""\ndef top(x: Floats):\n """Of (n_trials,)."""'
    assert list(lacking_shapes(source)) == ["1 mean"]
