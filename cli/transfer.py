"""`dreamwalking transfer`: does seeing transfer to imagining?"""

from typing import Annotated, Literal

import typer

from .analysis import Figures, Report, Sources, Window, check_outputs, deliver, empty_data
from .options import CatalogueFolder, Config, Events, Json


def transfer(
    sources: Sources,
    features: Annotated[Literal["covariance", "samples", "both"], typer.Option(help="For both states.")] = "covariance",
    window: Window = None,
    report: Report = None,
    figures: Figures = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Train on viewing and test on imagery, and the other way round."""
    from ..research.reading import BASELINE_S, FeatureChoice
    from ..research.transfer import transfer as transferring
    from ..research.transfer.page import transfer_page
    from .progress import showing_progress

    check_outputs(report, figures)
    reading = FeatureChoice(features, window)
    data, catalogue = empty_data(sources, catalogue_folder, event, config)
    data.window_for, data.margin_s = reading.window_for, -BASELINE_S[0]
    data.add_paths(sources)
    with showing_progress() as progress:
        result = transferring.transfer(data, catalogue, reading, progress)
    deliver(result, transfer_page(result), report, figures, as_json)
