"""A calibrated participant, opened for decoding: their settings, catalogue and models."""

from collections.abc import Collection
from pathlib import Path

from ...acquisition.channels.electrodes import scalp_xy
from ...base.process import JobProcess
from ...configs.load import load_settings, settings_from
from ...configs.settings import Settings
from ...decoder.model import Model
from ...decoder.own.host import HOST
from ...decoder.own.kind import OwnDecoder
from ...decoder.own.permission import folder_of
from ...retrieval.catalogue import Catalogue
from ..engine.events import ModelSpec
from ..store.calibration import Calibration
from ..store.participant import Participant
from ..store.session import Session
from .donors import donor_files
from .fitting import Built, FitJob, build


class ModelBuilder:
    """Builds the models of one calibration and catalogue. Close it to end the job process of a session's refits."""

    def __init__(self, calibration: Calibration, catalogue: Catalogue, trust_kept: bool = True) -> None:
        self._trust_kept = trust_kept
        self.calibration, self.catalogue = calibration, catalogue
        self.process = JobProcess()
        self._latest: tuple[ModelSpec, Model] | None = None

    def order(self, spec: ModelSpec) -> FitJob:
        manifest = self.calibration.manifest
        donors = donor_files(manifest.donors)
        own = folder_of(spec.decoder.recipe) if spec.decoder.is_own else None
        files, controls = self.calibration.files(spec), (manifest.objection, manifest.unchecked)
        return FitJob(spec, *files, self.catalogue.path, donors, *controls, own)

    def get(self, spec: ModelSpec) -> Model:
        """Return the model spec's model, waiting for a fit if it is not the one kept. Nothing is written."""
        if self._latest is None or self._latest[0] != spec:
            kept = self.calibration.kept_model(spec) if self._trust_kept else None
            # One that an earlier release fitted, or that knows a donor who has since left, is fitted again.
            if kept and (kept.kind, kept.donors) != (spec.decoder.kind, tuple(self.order(spec).donors)):
                kept = None
            self._latest = spec, kept or self.refit(spec).model
        if isinstance(decoder := self._latest[1].decoder, OwnDecoder):
            HOST.fit(decoder.training)  # so that no trial waits for it
        return self._latest[1]

    def refit(self, spec: ModelSpec) -> Built:
        return build(self.order(spec))

    def __enter__(self) -> "ModelBuilder":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.close()


def open_models(
    participant: Participant,
    catalogue: Path | None = None,
    config: Path | None = None,
    events: list[str] | None = None,
    study: Path | None = None,
) -> tuple[ModelBuilder, Settings]:
    """The decoder, the blackout and the eyes stay as they were at calibration, unless the files say otherwise."""
    calibration = participant.calibration()
    then = calibration.manifest.settings
    habits = load_settings().changed("session", blackout_s=then.session.blackout_s, eyes=then.session.eyes)
    if then.channels.rules == 1 and (then.channels.unit or not all(map(scalp_xy, calibration.examples().channels))):
        habits = habits.changed("channels", rules=1)  # today's would give the model other channels or units
    settings = settings_from(config, events, habits.model_copy(update={"decoder": then.decoder}), study)
    return ModelBuilder(calibration, calibration.manifest.catalogue.open(catalogue)), settings


def resumed_models(participant: Participant, session: Session, catalogue: Catalogue) -> ModelBuilder:
    """A session goes on with the calibration that it began with."""
    used = session.ledger().models
    return ModelBuilder(participant.calibration(used[0].spec.calibration if used else None), catalogue)


def without(spec: ModelSpec, channels: Collection[str]) -> ModelSpec:
    return spec.model_copy(update={"excluded": tuple(sorted(channels))})
