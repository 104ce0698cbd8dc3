"""Connect to the amplifier that the settings name."""

from ..gtec.source import GtecSource
from ..settings import AmplifierSettings
from .lsl_source import LslSource
from .source import Source


def open_source(settings: AmplifierSettings, measure_impedances: bool = False) -> Source:
    """Connect to the amplifier, waiting up to `settings.wait_s` for it. Only g.tec's can be asked to measure."""
    return GtecSource(settings, measure_impedances) if settings.backend == "gtec" else LslSource(settings)
