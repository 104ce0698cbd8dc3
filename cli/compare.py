"""`dreamwalking compare`: which target is most decodable?"""

from pathlib import Path
from typing import Annotated

import typer

from .analysis import Features, Figures, Report, Sources, Task, Window, check_outputs, deliver, empty_data
from .options import CatalogueFolder, Config, Events, Json


def compare(
    sources: Sources,
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="dinov2:cls, dinov2:BLOCK, resnet18, spiking:T or sew:FILE. Repeatable. The default is one of each "
            "that needs no file.",
        ),
    ] = None,
    pictures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A subfolder for each label. The default is the catalogue's.")
    ] = None,
    task: Task = None,
    features: Features = None,
    window: Window = None,
    report: Report = None,
    figures: Figures = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Score several image encoders as targets, on the same trials, folds and decoder."""
    from ..research.compare import compare as comparing
    from ..research.compare.page import comparison_page
    from ..research.reading import BASELINE_S, FeatureChoice
    from ..research.stimuli import CatalogueStimuli, FolderStimuli
    from ..research.targets.spec import default_targets, parse_target
    from .progress import showing_progress

    check_outputs(report, figures)
    targets = list(dict.fromkeys(map(parse_target, target))) if target else default_targets()
    reading = FeatureChoice(features, window)
    data, catalogue = empty_data(sources, catalogue_folder, event, config)
    stimuli = FolderStimuli(pictures) if pictures else CatalogueStimuli(catalogue)
    data.window_for, data.margin_s, data.verbatim = reading.window_for, -BASELINE_S[0], stimuli.labels
    data.add_paths(sources)
    with showing_progress() as progress:
        result = comparing.compare(data, stimuli, targets, reading, task, progress)
    deliver(result, comparison_page(result), report, figures, as_json)
