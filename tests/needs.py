"""For tests that need more than `uv run pytest` installs."""

from importlib.util import find_spec

import pytest


def dev_group(module):
    __tracebackhide__ = True
    if not find_spec(module):
        pytest.skip(f"needs {module}: run `uv run --group dev pytest`", allow_module_level=True)
