"""Other participants, whom a calibration starts from. Consent is looked up again for every fit."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...base.errors import InputError
from ...configs.settings import Settings
from ..duplicates import SeenEeg
from ..store.calibration import Calibration, Donor
from ..store.examples import Examples
from ..store.participant import Participant

MOST_DONORS = 30


def choose_donors(participant: Participant, settings: Settings) -> tuple[Donor, ...]:
    """Return those whom `calibration.start_from` names, or with "everyone" those of this study who can be."""
    wanted, study = settings.calibration.start_from, settings.study.name
    if wanted and settings.decoder.recipe != "default":
        raise InputError(f"The {settings.decoder.recipe} recipe cannot start from other people. Use the default one.")
    if wanted != "everyone":
        return tuple(_donor(Participant(name), participant) for name in dict.fromkeys(wanted))
    donors = []
    for other in Participant.everyone():
        with suppress(InputError):
            if study in (None, other.calibration().manifest.settings.study.name):
                donors.append(_donor(other, participant))
    return tuple(donors[-MOST_DONORS:])


def fitting_donors(
    donors: Iterable[Donor], own: Examples, simulated: bool, concepts: Iterable[str]
) -> tuple[tuple[Donor, ...], list[str]]:
    """Return the donors who have something to give a person with these trials, and why each other one has not."""
    kept, reasons, known, channels = [], [], set(concepts), {name.lower() for name in own.channels}
    seen = SeenEeg()
    seen.remember("", [own])
    for donor in donors:
        if (calibration := _calibration(donor)) is None:
            continue
        try:
            theirs, manifest = calibration.examples(), calibration.manifest
        except InputError as error:
            reasons.append(f"Cannot start from {donor.participant}: {error}")
            continue
        shared = sum(name.lower() in channels for name in theirs.channels)
        faults = {
            "their EEG is simulated": manifest.simulated and not simulated,
            "they were calibrated on these very recordings": seen.repeated_by(theirs),
            "their calibration is confounded": manifest.confounded,
            "their cap shares fewer than two channels with this one": shared < 2,
            "the catalogue has fewer than two of their anchors": len(known.intersection(theirs.targets.ids)) < 2,
        }
        if fault := next((fault for fault, holds in faults.items() if holds), None):
            reasons.append(f"Cannot start from {donor.participant}: {fault}.")
        else:
            kept.append(donor)
    return tuple(kept), reasons


def donor_files(donors: Iterable[Donor]) -> dict[str, Path]:
    """Return, by fingerprint, the trials of those who are still there and still consent."""
    return {donor.fingerprint: found.examples_file for donor in donors if (found := _calibration(donor))}


def _donor(other: Participant, participant: Participant) -> Donor:
    if other.id == participant.id:
        raise InputError(f"{other.id} cannot start from themselves. To add trials to their calibration, give --more.")
    calibration = _consenting(other).calibration()
    return Donor(participant=other.id, calibration=calibration.number, fingerprint=calibration.fingerprint)


def _calibration(donor: Donor) -> Calibration | None:
    with suppress(InputError):
        found = _consenting(Participant(donor.participant)).calibration(donor.calibration)
        return found if found.fingerprint == donor.fingerprint else None
    return None


def _consenting(other: Participant) -> Participant:
    other.calibration()  # says so if there is no such person
    other.require("sharing")
    other.require("recording")
    return other
