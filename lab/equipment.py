"""What the operator can choose from, and how ready this computer is: amplifiers, studies, checks and models."""

import re
import threading
import time
from contextlib import suppress
from pathlib import Path

import pylsl

from ..acquisition.live.discovery import answers_to, is_eeg, is_numeric
from ..acquisition.settings import AmplifierSettings
from ..base.errors import InputError
from ..configs.load import DEFAULTS, load_study
from ..configs.settings import Settings
from ..protocol.day import AmplifierRow, CheckRow, StudyRow
from ..session.doctor import examine
from ..session.live.jobs import Jobs, Load
from .simulated import OWN_SOURCE

SIMULATOR = AmplifierRow(
    key="simulator", name="The simulator", detail="A simulated person, to try the day without hardware.", simulated=True
)
GTEC = AmplifierRow(key="gtec", name="g.tec amplifier", detail="Through g.NEEDaccess, as the settings describe it.")


class Equipment:
    """It looks for streams, and runs `doctor`'s checks, in the background."""

    def __init__(self, settings: Settings, config: Path | None, catalogue: Path | None) -> None:
        self._amplifier, self._resolver = settings.amplifier, pylsl.ContinuousResolver()
        self.checks = (CheckRow(name="doctor", status="loading", detail="Checking this computer."),)
        threading.Thread(target=self._examine, args=(config, catalogue), name="doctor", daemon=True).start()

    def amplifiers(self) -> tuple[AmplifierRow, ...]:
        wanted = self._amplifier.stream
        streams = [
            _stream_row(info)
            for info in self._resolver.results()
            if is_eeg(info) or (wanted and is_numeric(info) and answers_to(info, wanted))
            if not info.source_id().startswith(OWN_SOURCE)
        ]
        seen = any((check.name, check.status) == ("pygds", "ok") for check in self.checks)
        gtec = [GTEC] * (seen or self._amplifier.backend == "gtec")
        return (*gtec, *sorted(streams, key=lambda row: (row.name, row.key)), SIMULATOR)

    @staticmethod
    def key_of(amplifier: AmplifierSettings) -> str:
        """Return the key of the amplifier that a session used."""
        if amplifier.backend == "gtec":
            return GTEC.key
        return SIMULATOR.key if (amplifier.stream or "").startswith(OWN_SOURCE) else amplifier.stream or ""

    def _examine(self, config: Path | None, catalogue: Path | None) -> None:
        findings = examine(config, catalogue, fetch=False)
        del findings["models"]  # they are being loaded, and have rows of their own
        self.checks = tuple(
            CheckRow(name=name, status=status, detail=said) for name, (status, said) in findings.items()
        )


def _stream_row(info: pylsl.StreamInfo) -> AmplifierRow:
    detail = f"{info.channel_count()} channels at {info.nominal_srate():g} Hz, on {info.hostname()}."
    detail += f" Source id {info.source_id()}." * bool(info.source_id())
    return AmplifierRow(key=f"{info.source_id() or info.name()}@{info.hostname()}", name=info.name(), detail=detail)


def model_rows(jobs: Jobs) -> tuple[CheckRow, ...]:
    return tuple(_loading(name, load) for name, load in jobs.loads.items())


def _loading(name: str, load: Load) -> CheckRow:
    if not load.job.done():
        waited_s = time.monotonic() - load.began_s
        detail = f"Loading, {waited_s:.0f} s so far." + " The first time, it is downloaded." * (waited_s > 20)
        return CheckRow(name=name, status="loading", detail=detail)
    if error := None if load.job.cancelled() else load.job.exception():
        return CheckRow(name=name, status="fail", detail=str(error) if isinstance(error, InputError) else repr(error))
    return CheckRow(name=name, status="ok", detail="Loaded.")


def find_studies(folder: Path) -> tuple[dict[str, Path], tuple[StudyRow, ...]]:
    """Return the examples and the folder's study files, by the study's name. A faulty file is listed with its fault."""
    paths, rows = {}, {}
    for path in (path for place in (DEFAULTS.parent / "examples", folder) for path in sorted(place.glob("*.toml"))):
        with suppress(OSError):
            if re.search(rb"^\W*study\W*[].=]", path.read_bytes(), re.MULTILINE):
                row = _study_row(path)
                paths[row.name], rows[row.name] = path, row
    return paths, tuple(rows.values())


def _study_row(path: Path) -> StudyRow:
    try:
        settings = load_study(path)
    except InputError as error:
        return StudyRow(name=path.name, detail=str(error))
    anchors, blocks = settings.calibration.anchors, settings.calibration.blocks
    count = anchors if isinstance(anchors, int) else len(anchors)
    detail = f"{blocks} blocks of {count} anchors, then {settings.study.trials} live trials. From {path}."
    return StudyRow(name=settings.study.name or "", detail=detail)
