"""`dreamwalking time-course`: when is the concept in the EEG?"""

from typing import Annotated

import typer

from .analysis import Features, Figures, Report, Sources, Window, check_outputs, deliver, empty_data
from .options import CatalogueFolder, Config, Events, Json


def time_course(
    sources: Sources,
    span: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="START END", help="In seconds from the event. The default reaches past both ends."),
    ] = None,
    width: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The default is 0.5, or 0.1 for time samples.")
    ] = None,
    step: Annotated[float | None, typer.Option(metavar="SECONDS", help="The default is half the width.")] = None,
    features: Features = None,
    window: Window = None,
    report: Report = None,
    figures: Figures = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Show accuracy in sliding windows round the event.

    Trials are screened, and sources are found, in --window.
    """
    from ..research.reading import FeatureChoice
    from ..research.time_course import time_course as timing
    from ..research.time_course.page import time_course_page
    from .progress import showing_progress

    check_outputs(report, figures)
    reading, sliding = FeatureChoice(features, window), timing.Sliding(span, width, step)
    data, _ = empty_data(sources, catalogue_folder, event, config)
    data.window_for, data.margin_s = reading.window_for, sliding.margin_s
    data.add_paths(sources)
    with showing_progress() as progress:
        result = timing.time_course(data, reading, sliding, progress)
    deliver(result, time_course_page(result), report, figures, as_json)
