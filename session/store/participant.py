"""A participant's folder, which holds everything that is stored about them."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...base.errors import InputError
from ...base.files import home
from .calibration import Calibration, CalibrationManifest
from .examples import Examples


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
