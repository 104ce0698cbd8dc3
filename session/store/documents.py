"""Versioned JSON files."""

import json
from pathlib import Path
from typing import Self

from ...base.errors import InputError
from ...base.files import atomic_write
from ...base.formats import FORMAT, refuse_newer
from ...retrieval.catalogue import STARTER, Catalogue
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

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        return cls(folder=None if catalogue.path == STARTER.resolve() else catalogue.path, identity=catalogue.identity)

    def open(self, instead: Path | None = None) -> Catalogue:
        if instead is None and self.folder and not self.folder.is_dir():
            raise InputError(f"The catalogue is no longer at {self.folder}. Say where it is with --catalogue.")
        return Catalogue.open(instead or self.folder or STARTER)
