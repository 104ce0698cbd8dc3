"""`dreamwalking unreal`: copy the plugin into an Unreal Engine project."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError

PLUGIN = Path(__file__).parents[1] / "unreal_bridge"


def unreal(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A .uproject file, or the folder that holds it.")],
) -> None:
    """Copy the scene's plugin into an Unreal Engine 5.4 to 5.6 project."""
    folder = project.parent if project.suffix == ".uproject" and project.is_file() else project
    if not any(folder.glob("*.uproject")):
        raise InputError(f"{project} is not an Unreal project. Give its .uproject file, or the folder that holds it.")
    target = folder / "Plugins" / "DreamWalking"
    if target.exists():
        raise InputError(f"{target} exists, and may hold changes of yours. Move it out of the project first.")
    try:
        target.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            # Copied without its dates and modes: Unreal rebuilds by date, and a package's files can be read-only.
            draft = Path(scratch, target.name)
            shutil.copytree(PLUGIN, draft, ignore=shutil.ignore_patterns("Native"), copy_function=shutil.copyfile)
            draft.rename(target)
    except OSError as error:
        raise InputError(f"The plugin could not be copied ({error}). Check that you can write to {folder}.") from None
    print(f"Copied to {target}\nOpen the project, let it build, and put a Dream Walking Stage in the level.")
