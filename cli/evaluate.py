"""`dreamwalking evaluate`: say whether there is a signal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from ..base.plurals import counted
from .analysis import Figures, Report, check_outputs, empty_data, say_written
from .options import CatalogueFolder, Config, Events, Json

if TYPE_CHECKING:
    from ..evaluation.results import Evaluation


def evaluate(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SESSION | RECORDING... | STUDY.toml",
            help="One person's sessions or recordings, or a study's file or export.",
        ),
    ],
    concepts: Annotated[str | None, typer.Option(metavar="WORD,WORD...", help="Score only these concepts.")] = None,
    decoder: Annotated[
        list[str] | None,
        typer.Option(metavar="RECIPE", help="Also score default, plain or package.module:factory. Repeat to compare."),
    ] = None,
    report: Report = None,
    figures: Figures = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Say whether there is a signal: signal, no-signal, confounded, inconclusive or too-few-trials, and why.

    It needs no calibration, and changes nothing that is stored.
    """
    from ..configs.settings import Settings
    from ..decoder.own.permission import allow
    from ..evaluation import evaluate as evaluating
    from ..session.export.derived import exported_study

    check_outputs(report, figures)
    only, decoders = _concepts(concepts), decoder or []
    for recipe in decoders:
        Settings().changed("decoder", recipe=recipe)
        allow(recipe, Path())
    if len(sources) == 1 and ((planned := sources[0].suffix.lower() == ".toml") or exported_study(sources[0])):
        from ..configs.load import load_study
        from .study import report_study

        if figures or event or config:
            raise InputError("A study fixes its own settings. Leave out --config, --event and --figures.")
        report_study(
            load_study(sources[0]) if planned else sources[0], report, as_json, catalogue_folder, only, decoders
        )
        return
    data, catalogue = empty_data(sources, catalogue_folder, event, config)
    data.only = only
    with _progress(("Reading the EEG", *evaluating.STAGES)) as progress:
        data.add_paths(sources)
        result = evaluating.evaluate(data, catalogue, progress, decoders)
    print(result.model_dump_json() if as_json else _text(result), flush=True)
    if report or figures:
        from ..evaluation.report.page import write_outputs

        write_outputs(result, catalogue, report, figures)
        say_written(report, figures)


def _concepts(text: str | None) -> list[str]:
    words = list(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))
    if text is not None and len(words) < 2:
        raise InputError("--concepts takes two or more, with commas between them, as in apple,aeroplane.")
    return words


@contextmanager
def _progress(stages: tuple[str, ...]) -> Iterator[Callable[[str], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = "{task.description:24}", BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(stages[0], total=len(stages))
        yield lambda stage: bar.update(task, description=stage, completed=stages.index(stage))


def _text(result: "Evaluation") -> str:
    lines = [f"Verdict: {result.verdict}{' (simulated EEG)' * result.simulated}", *(f"- {r}" for r in result.reasons)]
    if result.see:
        lines += [f"Viewing trials: {result.see.verdict}", *(f"- {reason}" for reason in result.see.reasons)]
    if live := result.live:
        scores = {"with a cue": live.cued, "named after the guess": live.spoken}
        lines += (f"Live, {counted(s.trials, 'first attempt')} {kind}: {s}" for kind, s in scores.items() if s)
        claims = {"with a cue": live.cued_claims, "named after the guess, which is no evidence": live.spoken_claims}
        lines += (f"Live, {kind}: {each}" for kind, each in claims.items() if each)
        lines += [f"Live, repeats: {live.repeats.right} of {live.repeats.trials} right"] if live.repeats else []
    return "\n".join([*lines, *(f"Note: {note}" for note in result.notes)])
