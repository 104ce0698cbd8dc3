"""A participant's folder, which holds everything that is stored about them."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from ...base.errors import InputError
from ...base.files import home
from .calibration import Calibration, CalibrationManifest
from .documents import Document
from .examples import Examples

Consent = Literal["recording", "audio", "sharing"]
PSEUDONYM = r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}"
ERASING = ".erasing"
"""The first file that `erase` writes, and the last that it deletes."""


class Profile(Document):
    vviq: int | None = None
    """Their total on the Vividness of Visual Imagery Questionnaire."""
    consents: tuple[Consent, ...] | None = None
    """None if that was never entered."""

    def allows(self, consent: Consent) -> bool:
        """Where nothing was entered, the operator may keep the data, but not share it."""
        return consent != "sharing" if self.consents is None else consent in self.consents


class Identity(Document):
    """Tells a person from others with the same id, in another data folder or before an erasure."""

    key: str
    """Each of their sessions holds it."""
    unkeyed: tuple[str, ...]
    """The days of their sessions of format 1, which hold no key."""


class Participant:
    def __init__(self, pseudonym: str, among: Path | None = None) -> None:
        if not re.fullmatch(PSEUDONYM, pseudonym):
            raise InputError(
                f"{pseudonym!r} cannot be a participant id. Use a pseudonym such as P01: up to 40 letters, digits, "
                "- and _, starting with a letter or digit."
            )
        self.id = pseudonym
        # The prefix keeps an id such as CON from naming a device on Windows.
        self.folder = (among or home() / "participants") / f"sub-{pseudonym}"

    @staticmethod
    def everyone() -> "list[Participant]":
        names = (path.name.removeprefix("sub-") for path in sorted(home().glob("participants/sub-*/")))
        return [Participant(name) for name in names if re.fullmatch(PSEUDONYM, name)]

    @staticmethod
    def strays() -> list[Path]:
        """Return the folders among the participants' that are nobody's, such as `sub-P01 copy`."""
        return sorted({*home().glob("participants/*/")} - {each.folder for each in Participant.everyone()})

    def profile(self) -> Profile:
        refuse_erased(self.folder)
        return Profile.load(path) if (path := self.folder / "profile.json").exists() else Profile()

    def keep_profile(self, profile: Profile) -> None:
        """What is entered covers the sessions of format 1 that are in the folder now."""
        known = self.identity()
        unkeyed = tuple(sorted({*known.unkeyed, *self._session_days()}))
        Identity(key=known.key, unkeyed=unkeyed).save(self.folder / "identity.json")
        profile.save(self.folder / "profile.json")

    def require(self, consent: Consent) -> None:
        if not self.profile().allows(consent):
            raise InputError(
                f"{self.id}'s consent to {consent} is not on record in {self.folder}. If they have given it, enter all "
                f"that they agree to with `dreamwalking participants set {self.id} --consent`."
            )

    def identity(self) -> Identity:
        """A folder of format 1 has none until it is next claimed. Its key then follows from its first session."""
        if (path := self.folder / "identity.json").exists():
            return Identity.load(path)
        first = [path.read_bytes() for folder in self.session_folders()[:1] for path in sorted(folder.glob("*.json*"))]
        key = hashlib.sha256(b"".join(first) or secrets.token_bytes()).hexdigest()[:32]
        return Identity(key=key, unkeyed=self._session_days())

    def kept_identity(self) -> Identity:
        if not (path := self.folder / "identity.json").exists():
            self.identity().save(path)
        return self.identity()

    @contextmanager
    def claimed(self, to_record: bool = True) -> Iterator[None]:
        """Be the only program that writes to this participant. Storing their EEG takes their consent."""
        with self.locked():
            self.require("recording") if to_record else refuse_erased(self.folder)
            self.kept_identity()
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees the lock if the program dies."""
        for folder in (home(), self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock", mode=0o600).acquire(timeout=0)
        except Timeout:
            raise InputError(f"Participant {self.id} is in use by another DreamWalking. End that one first.") from None
        with lock:
            yield

    def erase(self) -> None:
        """Delete all that is stored about them. It is refused while a session of theirs runs."""
        if not self.folder.is_dir():
            raise InputError(f"There is no participant {self.id}. `dreamwalking participants list` shows who there is.")
        with self.locked():
            (self.folder / ERASING).touch()
            for other, calibration in self.borrowers():
                with other.locked():
                    calibration.rename(calibration.with_name(f"{ERASING}-{calibration.name}"))
            for path in [*self.folder.iterdir(), *home().glob(f"participants/*/calibrations/{ERASING}-*")]:
                if path.name not in (".lock", ERASING):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.rmtree(self.folder)

    def borrowers(self) -> "list[tuple[Participant, Path]]":
        """Return each calibration of someone else that was fitted or adapted to one of this person's sessions."""
        ids = "|".join(f"{self.id}-{day}" for day in self._session_days())
        found = [
            (other, path.parent)
            for other in Participant.everyone()
            if ids and not other.folder.samefile(self.folder)
            for path in sorted(other.folder.glob("calibrations/[0-9]*/*.json"))
            if re.search(rf'["/\\]({ids})'.encode(), path.read_bytes())
        ]
        return list({folder: (other, folder) for other, folder in found}.values())

    def calibration_numbers(self) -> list[int]:
        return sorted(int(path.name) for path in self.folder.glob("calibrations/[0-9]*") if path.name.isdecimal())

    def calibration(self, number: int | None = None) -> Calibration:
        """Return the calibration of that number, or the latest."""
        refuse_erased(self.folder)
        numbers = self.calibration_numbers()
        if not numbers:
            raise InputError(
                f"Participant {self.id} has no calibration in {home()}. "
                f"Run `dreamwalking calibrate --participant {self.id}` first."
            )
        return Calibration(self.folder / "calibrations" / str(number or numbers[-1]))

    def add_calibration(self, manifest: CalibrationManifest, examples: Examples) -> Calibration:
        """Store a calibration beside the earlier ones. It appears whole or not at all."""
        self.require("recording")
        parent = self.folder / "calibrations"
        parent.mkdir(mode=0o700, exist_ok=True)
        draft = parent / ".draft"
        for stale in parent.glob(".draft*"):  # what a full disk or a crash has left
            shutil.rmtree(stale)
        draft.mkdir(mode=0o700)
        Calibration.write(draft, manifest, examples)
        return Calibration(draft.rename(parent / str(max(self.calibration_numbers(), default=0) + 1)))

    def session_folders(self) -> list[Path]:
        """Return them oldest first, without a copy such as `P01-20261231-093000 (1)` beside its original."""
        folders = {path.parent for path in self.folder.glob("sessions/*/manifest.json")}
        originals = {folder: folder.with_name(f"{self.id}-{_day_of(folder)}") for folder in folders}
        return sorted(folder for folder, original in originals.items() if folder == original or original not in folders)

    def _session_days(self) -> tuple[str, ...]:
        return tuple(filter(None, map(_day_of, self.session_folders())))


def refuse_erased(path: Path) -> None:
    """What an interrupted `erase` has left is never used."""
    for folder in (path.resolve(), *path.resolve().parents):
        if (folder / ERASING).exists():
            pseudonym = folder.name.removeprefix("sub-")
            raise InputError(
                f"{pseudonym} is partly erased. Finish with `dreamwalking participants erase {pseudonym}`."
            )


def _day_of(session_folder: Path) -> str:
    return "".join(re.findall(r"\d{8}-\d{6}", session_folder.name)[-1:])
