"""Which factories may be imported. Sessions and exports name theirs too, and whoever wrote one may not be the user."""

from pathlib import Path

from ...base.errors import InputError

_folders: dict[str, Path] = {}


def allow(recipe: str, folder: Path) -> None:
    """The user has named this recipe. Its module may also lie in `folder`."""
    _folders[recipe] = folder.resolve()


def folder_of(recipe: str) -> Path:
    """Refuse a recipe that the user has not named."""
    if recipe not in _folders:
        raise InputError(
            f"This was made with the decoder {recipe}, which is program code, and is never run because a stored file "
            f'names it. If you trust it, put `decoder.recipe = "{recipe}"` in a file for --config.'
        )
    return _folders[recipe]
