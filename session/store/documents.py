"""Versioned JSON files."""

import json
import logging
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import Field

from ...base.errors import InputError
from ...base.files import atomic_write
from ...base.formats import FORMAT, refuse_newer
from ...retrieval.catalogue import STARTER, Catalogue
from ...retrieval.words import name_of
from ..engine.record import Record
from .upgrade import upgraded


class Document(Record):
    format: int = FORMAT

    def save(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(self.model_dump_json(indent=1).encode())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = json.loads(path.read_bytes())
            refuse_newer(content["format"], path)
            return cls.model_validate(upgraded(content) | {"format": FORMAT})
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Restore it from a backup.") from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. Restore it from a backup. {error}") from None


class CatalogueReference(Record):
    folder: Path | None
    """None for the starter catalogue, which moves with the installation."""
    identity: str
    names: dict[str, str] = Field(default_factory=dict)
    """Those of a lab's own stimuli, so that what is stored can be read without the catalogue."""

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        folder = None if catalogue.path == STARTER.resolve() else catalogue.path
        names = {id_: concept.name for id_, concept in catalogue.listed.items()}
        return cls(folder=folder, identity=catalogue.identity, names=names)

    def name(self, concept: str) -> str:
        return self.names.get(concept) or name_of(concept)

    def open(self, instead: Path | None = None) -> Catalogue:
        """Only on request is a rebuilt catalogue used. The starter is, since it changes with the installation."""
        stored = self.folder or STARTER.resolve()
        if instead is None and not stored.is_dir():
            raise InputError(f"The catalogue is no longer at {stored}. Say where it is with --catalogue.")
        catalogue = Catalogue.open(instead or stored)
        if catalogue.path == stored and catalogue.identity != self.identity:
            change = f"The catalogue at {stored} is not the one that was there when this was recorded or calibrated"
            if instead is None and self.folder:
                raise InputError(f"{change}. Put that one back, or say which to use with --catalogue.")
            _say_once(f"{change}, so results may differ from those of then.")
        return catalogue


_say_once = cache(logging.getLogger(__name__).warning)
