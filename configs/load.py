"""Read the settings: a user's TOML file, laid over the defaults."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from ..base.errors import InputError
from ..base.languages import own_table
from ..decoder.own.permission import allow
from .settings import Settings

DEFAULTS = Path(__file__).with_name("default.toml")


def load_settings(path: Path | None = None, base: Settings | None = None) -> Settings:
    """Return `base`, or the defaults, with the file at `path` laid over it."""
    values = _read(DEFAULTS) if base is None else base.model_dump()
    given = {} if path is None else _read(path)
    try:
        settings = Settings.model_validate(_overlay(values, given), context={"folder": (path or DEFAULTS).parent})
    except ValidationError as error:
        faults = "; ".join(_describe(fault["loc"], fault["type"], fault["msg"]) for fault in error.errors())
        raise InputError(f"{path}: {faults}") from None
    own_table(settings.speech.language)  # so that a slip in it shows now, and not in a session
    if path and "recipe" in given.get("decoder", ()):
        allow(settings.decoder.recipe, path.parent)
    return settings


def load_study(path: Path, base: Settings | None = None) -> Settings:
    settings = load_settings(path, base)
    if settings.study.name is None:
        raise InputError(f"{path} is not a study file. Give it a [study] table with a `name`.")
    return settings


def settings_from(
    config: Path | None, events: list[str] | None = None, base: Settings | None = None, study: Path | None = None
) -> Settings:
    """Return `base` with a study file, a settings file and MARKER=CONCEPT pairs laid over it, in that order."""
    settings = load_settings(config, load_study(study, base) if study else base)
    return settings.model_copy(update={"events": settings.events.with_options(events)}) if events else settings


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, a Windows path single ones, "
            "and a number a decimal point."
        ) from None


def _overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        nested = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _overlay(merged[key], value) if nested else value
    return merged


def _describe(location: tuple[int | str, ...], kind: str, message: str) -> str:
    name = ".".join(map(str, location))
    if kind != "extra_forbidden":
        return f"`{name}`: {message.removeprefix('Value error, ').rstrip('.')}."
    wanted = ".".join(part for part in location if isinstance(part, str))
    keys = _keys(Settings)
    misplaced = [key for key in keys if key.rpartition(".")[2] == location[-1]]
    nearest = difflib.get_close_matches(wanted, misplaced or keys, n=1, cutoff=0)
    return f"`{name}` is not a setting. The nearest is `{nearest[0]}`."


def _keys(model: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append(prefix + name)
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                keys += _keys(inner, f"{prefix}{name}.")
    return keys
