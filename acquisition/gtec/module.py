"""Find and load g.tec's `pygds`.

Its installer puts it into the system's Python, which a virtual environment does not see, and the package of that name
on PyPI is an unrelated Neo4j wrapper. So it is recognised by its text, and loaded from its file.
"""

import importlib.util
import os
import site
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.errors import InputError

_WINDOWS_FOLDERS = {
    "LOCALAPPDATA": ["Programs/Python/Python*/Lib/site-packages"],
    "APPDATA": ["Python/Python*/site-packages"],
    "PROGRAMFILES": ["Python*/Lib/site-packages", "gtec/**"],
    "PROGRAMDATA": ["*conda*/Lib/site-packages"],
    "USERPROFILE": ["*conda*/Lib/site-packages", "Documents/gtec/**"],
}
_SPELLINGS = ("pygds.py", "pygds/__init__.py", "pygds*/pygds.py")


def find_pygds(given: Path | None) -> Path:
    """Return the vendor's pygds.py: the one given, or else the first in this Python, its parent or the usual places."""
    if given is None:
        folders = _folders()
        files = (file for folder in folders for spelling in _SPELLINGS for file in folder.glob(spelling))
    else:
        files = [given] if given.is_file() else [file for spelling in _SPELLINGS for file in given.glob(spelling)]
    stranger = None
    for file in files:
        if b"ConnectedDevices" in file.read_bytes():
            return file
        stranger = stranger or file
    cure = "Install g.NEEDaccess with its Python API, or set `amplifier.pygds` to g.tec's pygds.py."
    if stranger is not None:
        raise InputError(f"{stranger} is not g.tec's: the pygds on PyPI is an unrelated package. Uninstall it. {cure}")
    raise InputError(f"g.tec's pygds was not found{f' in {given}' if given else ''}. {cure}")


def load_pygds(file: Path) -> Any:
    """Import it. That loads the vendor's DLL, so do it only in a process that may hang or crash."""
    spec = importlib.util.spec_from_file_location("pygds", file)
    if spec is None or spec.loader is None:
        raise InputError(f"{file} is not a Python module. Set `amplifier.pygds` to g.tec's pygds.py.")
    module = sys.modules["pygds"] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except ImportError as error:
        raise InputError(f"{file} needs the package `{error.name}`. Install it into this environment.") from None
    # A failure at import is only printed. Initialize returns False for it, and None where the import succeeded.
    if module.Initialize() is False:
        raise InputError(f"{file} cannot load g.tec's DLL or C headers. Install g.NEEDaccess with its Client API.")
    return module


def _folders() -> Iterator[Path]:
    yield from map(Path, [*sys.path, *site.getsitepackages([sys.base_prefix]), site.getusersitepackages()])
    for variable, patterns in _WINDOWS_FOLDERS.items():
        if root := os.environ.get(variable):
            for pattern in patterns:
                yield from sorted(Path(root).glob(pattern))
