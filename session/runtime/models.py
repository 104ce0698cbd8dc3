"""A calibrated participant, opened for decoding: their settings, catalogue and models."""

from collections.abc import Collection

from ...base.worker import Worker
from ...configs.settings import Settings
from ...decoder.model import Model
from ...retrieval.catalogue import Catalogue
from ..engine.events import Lineage
from ..store.calibration import Calibration
from .fitting import Built, Order, build


def habits_of(calibration: Calibration, defaults: Settings) -> Settings:
    """Return the defaults, with what must stay as it was at calibration unless the user says otherwise."""
    then = calibration.manifest.settings
    settings = defaults.changed("session", blackout_s=then.session.blackout_s, eyes=then.session.eyes)
    return settings.model_copy(update={"decoder": then.decoder})


class Models:
    """Builds the models of one calibration and catalogue. Close it to end the worker that adaptation needs."""

    def __init__(self, calibration: Calibration, catalogue: Catalogue, trust_kept: bool = True) -> None:
        self._trust_kept = trust_kept
        self.calibration, self.catalogue = calibration, catalogue
        self.worker = Worker()
        self._latest: tuple[Lineage, Model] | None = None

    def order(self, lineage: Lineage) -> Order:
        return Order(lineage, *self.calibration.files(lineage), self.catalogue.path)

    def get(self, lineage: Lineage) -> Model:
        """Return the lineage's model, waiting for a fit if it is not the one kept. Nothing is written."""
        if self._latest is None or self._latest[0] != lineage:
            kept = self.calibration.kept_model(lineage) if self._trust_kept else None
            self._latest = lineage, kept or self.refit(lineage).model
        return self._latest[1]

    def refit(self, lineage: Lineage) -> Built:
        order = self.order(lineage)
        return self.worker.submit(build, order).result() if lineage.words else build(order)

    def __enter__(self) -> "Models":
        return self

    def __exit__(self, *_: object) -> None:
        self.worker.close()


def without(lineage: Lineage, channels: Collection[str]) -> Lineage:
    return lineage.model_copy(update={"excluded": tuple(sorted(channels))})
