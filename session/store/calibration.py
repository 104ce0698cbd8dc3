"""One calibration of a participant, with what was added to it since: days of re-alignment, and words."""

import hashlib
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ...configs.settings import Settings
from ...decoder.model import Model
from ..engine.events import ModelSpec
from ..engine.record import Record
from .documents import CatalogueReference, Document
from .examples import Examples


class Donor(Record):
    """Another participant's calibration that this one starts from. Their trials stay in their own folder."""

    participant: str
    calibration: int
    fingerprint: str
    """Of that calibration, since an erased participant's id can be given to someone else."""


class Objection(Record):
    """Why the controls do not call a calibration ready. It holds for every model that is fitted from it."""

    reason: str
    fog: bool = False


class CalibrationManifest(Document):
    version: str
    sources: tuple[str, ...]
    simulated: bool
    catalogue: CatalogueReference
    settings: Settings
    donors: tuple[Donor, ...] = ()
    objection: Objection | None = None

    @property
    def unchecked(self) -> bool:
        """Release 0.1.0 ran no controls."""
        return "objection" not in self.model_fields_set

    @property
    def confounded(self) -> bool:
        return bool(self.objection and self.objection.fog)


class _Buffer(Document):
    entries: dict[str, str] = {}  # noqa: RUF012 - pydantic copies it
    """For each answered trial, in the order heard, the name of its file."""


class Calibration:
    """The examples, rests and words never change once written, so a model spec names one model for good."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = CalibrationManifest.load(folder / "calibration.json")

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def examples_file(self) -> Path:
        return self.folder / "examples.npz"

    @property
    def fingerprint(self) -> str:
        """Tells it from any other calibration. A zip file ends with a checksum of each array in it."""
        try:
            with zipfile.ZipFile(self.examples_file) as examples:
                return _digest(str([entry.CRC for entry in examples.infolist()]))
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{self.examples_file} cannot be read ({error}). Restore it from a backup.") from None

    @staticmethod
    def write(folder: Path, manifest: CalibrationManifest, examples: Examples) -> None:
        examples.save(folder / "examples.npz")
        _Buffer().save(folder / "words.json")
        manifest.save(folder / "calibration.json")

    def examples(self) -> Examples:
        return Examples.load(self.examples_file)

    def files(self, spec: ModelSpec) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
        """Return the files that a model spec's frozen model is fitted from, and those of its replay buffer."""
        rests = (self.folder / f"rest-{day}.npz" for day in spec.days)
        return (self.examples_file, *rests), tuple(self.folder / f"word-{name}.npz" for name in spec.words)

    def spec(self, settings: Settings, catalogue_identity: str) -> ModelSpec:
        """Return what the participant's model is now a function of."""
        return ModelSpec(
            calibration=self.number,
            catalogue=catalogue_identity,
            decoder=settings.decoder,
            adaptation=settings.adaptation,
            days=tuple(
                sorted(path.stem.removeprefix("rest-") for path in self.folder.glob("rest-????????-??????.npz"))
            ),
            words=tuple(self._entries().values())
            if settings.adaptation.enabled and not settings.decoder.is_own
            else (),
        )

    def add_rest(self, day: str, examples: Examples) -> None:
        examples.save(self.folder / f"rest-{day}.npz")

    def set_word(self, trial: str, examples: Examples | None) -> None:
        """Put a trial in the replay buffer, relabel it in its place or, with None, take it out.

        Of a word that is taken back or corrected only the labels stay, from which its session can be refitted.
        """
        entries = self._entries()
        if examples is None:
            entries.pop(trial, None)
        else:
            entries[trial] = word_name(trial, examples)
            if not (path := self.folder / f"word-{entries[trial]}.npz").exists():
                examples.save(path)
        _Buffer(entries=entries).save(self.folder / "words.json")
        for path in self.folder.glob(f"word-{'?' * 16}.npz"):
            if path.stem.removeprefix("word-") not in entries.values():
                # Windows cannot delete a file while a fit reads it. It then goes with the next word.
                with suppress(PermissionError):
                    _keep_labels(path)
                    path.unlink()

    def word_files(self) -> list[Path]:
        return [self.folder / f"word-{name}.npz" for name in self._entries().values()]

    def check_extensible(self) -> None:
        if self.manifest.confounded:
            raise InputError(
                f"Calibration {self.number} is confounded, and more trials would not mend it. Calibrate without --more."
            )

    def has_seen(self, recording: Path) -> bool:
        """Whether it was fitted or adapted to this file, or to the session that holds it, going by name alone."""
        seen = {*self.manifest.sources, *(trial.rpartition(" ")[0] for trial in self._entries())}
        return not seen.isdisjoint((str(recording.resolve()), recording.parent.name))

    def kept_model(self, spec: ModelSpec) -> Model | None:
        """Return None if there is none, or it is damaged: a refit mends either."""
        with suppress(InputError):
            return Model.load(self._model_path(spec))

    def keep_model(self, spec: ModelSpec, model: Model) -> None:
        """Keep the latest model, so that the next start needs no fit. Earlier ones stay in their sessions."""
        model.save(latest := self._model_path(spec))
        for path in set(self.folder.glob("model-*.npz")) - {latest}:
            path.unlink()

    def _entries(self) -> dict[str, str]:
        return dict(_Buffer.load(self.folder / "words.json").entries)

    def _model_path(self, spec: ModelSpec) -> Path:
        return self.folder / f"model-{_digest(spec.model_dump_json())}.npz"


def word_name(trial: str, examples: Examples) -> str:
    return _digest(f"{trial} {examples.targets.ids}")


def labels_of(word_file: Path) -> Path:
    return word_file.with_name(word_file.name.replace("word-", "retracted-"))


def _keep_labels(word_file: Path) -> None:
    with suppress(InputError):  # a damaged file has none to keep
        word = Examples.load(word_file)
        emptied = tuple(replace(item, samples_uv=item.samples_uv[:, :0]) for item in word.items)
        replace(word, items=emptied).save(labels_of(word_file))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
