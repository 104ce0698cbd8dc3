"""A participant's folder, which holds everything that is stored about them."""

import re
import shutil
import tempfile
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


class Profile(Document):
    vviq: int | None = None
    """Their total on the Vividness of Visual Imagery Questionnaire."""
    consents: tuple[Consent, ...] | None = None
    """None if that was never entered."""

    def allows(self, consent: Consent) -> bool:
        """Where no consent is on record, the operator's own choice stands."""
        return self.consents is None or consent in self.consents


class Participant:
    def __init__(self, pseudonym: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", pseudonym):
            raise InputError(
                f"{pseudonym!r} cannot be a participant id. Use a pseudonym such as P01: up to 40 letters, digits, "
                "- and _, starting with a letter or digit."
            )
        self.id = pseudonym
        # The prefix keeps an id such as CON from naming a device on Windows.
        self.folder = home() / "participants" / f"sub-{pseudonym}"

    @staticmethod
    def everyone() -> "list[Participant]":
        return [Participant(path.name.removeprefix("sub-")) for path in sorted(home().glob("participants/sub-*/"))]

    def profile(self) -> Profile:
        return Profile.load(path) if (path := self.folder / "profile.json").exists() else Profile()

    def keep_profile(self, profile: Profile) -> None:
        profile.save(self.folder / "profile.json")

    def erase(self) -> None:
        """Delete all that is stored about them. It is refused while a session of theirs runs."""
        if not self.folder.is_dir():
            raise InputError(f"There is no participant {self.id}. `dreamwalking participants list` shows who there is.")
        with self.claimed():
            for path in self.folder.iterdir():
                if path.name != ".lock":
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.rmtree(self.folder)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only program that writes to this participant. The system frees the lock if the program dies."""
        for folder in (home(), self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock", mode=0o600).acquire(timeout=0)
        except Timeout:
            raise InputError(f"Participant {self.id} is in use by another DreamWalking. End that one first.") from None
        with lock:
            yield

    def calibration_numbers(self) -> list[int]:
        return sorted(int(path.name) for path in self.folder.glob("calibrations/[0-9]*") if path.name.isdecimal())

    def calibration(self, number: int | None = None) -> Calibration:
        """Return the calibration of that number, or the latest."""
        numbers = self.calibration_numbers()
        if not numbers:
            raise InputError(
                f"Participant {self.id} has no calibration in {home()}. "
                f"Run `dreamwalking calibrate --participant {self.id}` first."
            )
        return Calibration(self.folder / "calibrations" / str(number or numbers[-1]))

    def add_calibration(self, manifest: CalibrationManifest, examples: Examples) -> Calibration:
        """Store a calibration beside the earlier ones. It appears whole or not at all."""
        parent = self.folder / "calibrations"
        parent.mkdir(mode=0o700, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=parent))
        Calibration.write(draft, manifest, examples)
        return Calibration(draft.rename(parent / str(max(self.calibration_numbers(), default=0) + 1)))

    def session_folders(self) -> list[Path]:
        """Return them oldest first."""
        return sorted(path.parent for path in self.folder.glob("sessions/*/manifest.json"))
