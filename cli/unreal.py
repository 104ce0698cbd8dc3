"""`dreamwalking unreal`: write an Unreal Engine project with the scene, or add the scene's plugin to one."""

import codecs
import re
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError

PLUGIN = Path(__file__).parents[1] / "unreal_bridge"
PROJECT = PLUGIN / "Project"
SETTINGS = {
    # Without it the socket is served 30 times a second, which blurs every onset.
    "DefaultEngine.ini": ("WebSockets.LibWebSockets", "ThreadTargetFrameTimeInSeconds=0.002"),
    # The stage loads its assets by name, so the cook would not find them.
    "DefaultGame.ini": (
        "/Script/UnrealEd.ProjectPackagingSettings",
        '+DirectoriesToAlwaysCook=(Path="/Game/DreamWalking")',
    ),
}
CONTEXT = (
    "/Script/EnhancedInput.EnhancedInputDeveloperSettings",
    '+DefaultMappingContexts=(InputMappingContext="/Game/DreamWalking/IMC_DreamWalking.IMC_DreamWalking",Priority=0)',
)


def unreal(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A .uproject file, or the folder that holds it.")],
    new: Annotated[
        bool, typer.Option("--new", help="Write a whole project for a Quest 3 into PROJECT, a new or empty folder.")
    ] = False,
) -> None:
    """Write an Unreal Engine 5.4 to 5.6 project with the scene, or add the scene to yours."""
    try:
        print(_write_project(project) if new else _install(project))
    except OSError as error:
        raise InputError(f"The files could not be written ({error}). Check that you can write to {project}.") from None


def _write_project(folder: Path) -> str:
    folder = folder.resolve()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Name a new one or, to add to a project, leave out --new.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = _copy(PROJECT, Path(scratch, "project"))
        _copy(PLUGIN, draft / "Plugins" / "DreamWalking")
        _add_settings(draft, with_context=True)
        for part in list(draft.iterdir()):
            part.rename(folder / part.name)
    return f"Written to {folder}\nOpen {next(folder.glob('*.uproject')).name}, let it build, and press Play."


def _install(project: Path) -> str:
    folder = project.parent if project.suffix == ".uproject" and project.is_file() else project
    if not any(folder.glob("*.uproject")):
        raise InputError(
            f"{project} is not an Unreal project. Give its .uproject file or the folder that holds it, or add --new."
        )
    target = folder / "Plugins" / "DreamWalking"
    if target.exists():
        raise InputError(f"{target} exists, and may hold changes of yours. Move it out of the project first.")
    # OpenXR reports only what the default contexts map, if there is one. A first would silence the project's own keys.
    inputs, _ = _read(folder / "Config" / "DefaultInput.ini")
    has_contexts = re.search(r"^\s*\+?DefaultMappingContexts=", inputs, re.MULTILINE) is not None
    added = _add_settings(folder, with_context=has_contexts)
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _copy(PLUGIN, Path(scratch, target.name)).rename(target)
    closing = "Open the project, let it build, and put a Dream Walking Stage in the level."
    return "\n".join([f"Copied to {target}", *added, closing])


def _copy(source: Path, target: Path) -> Path:
    """Without dates and modes: Unreal rebuilds by date, and a package's files can be read-only."""
    ignored = shutil.ignore_patterns("Native", PROJECT.name, "__pycache__")
    return shutil.copytree(source, target, ignore=ignored, copy_function=shutil.copyfile)


def _add_settings(project: Path, with_context: bool) -> list[str]:
    """Append each line that is not there yet, and say which. Unreal joins sections of the same name."""
    added = []
    for name, (section, line) in (SETTINGS | {"DefaultInput.ini": CONTEXT} if with_context else SETTINGS).items():
        path = project / "Config" / name
        text, encoding = _read(path)
        # The editor may have rewritten the line, with more fields or fewer quotes.
        key, _, value = line.partition("=")
        mark = re.search(r"/Game/[\w/]+", value)
        if not re.search(rf"^\s*{re.escape(key)}=.*{mark[0] if mark else ''}\b", text, re.MULTILINE):
            path.parent.mkdir(exist_ok=True)
            newline = "\r\n" if "\r\n" in text else "\n"
            with path.open("ab") as file:
                file.write(newline.join(["", f"[{section}]", line, ""]).encode(encoding))
            added.append(f"Added to Config/{name}: {line}")
    return added


def _read(path: Path) -> tuple[str, str]:
    """Return the text and its encoding. The editor saves as UTF-16 a file that has any letter outside ASCII."""
    data = path.read_bytes() if path.exists() else b""
    encoding = "utf-16-le" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8"
    return data.decode(encoding, errors="replace"), encoding
