"""`dreamwalking check`: watch every electrode while the cap is gelled."""

import json
import math
from collections import defaultdict
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..base.errors import InputError
from .options import Config, Json

if TYPE_CHECKING:
    from rich.console import RenderableType

JSON_SECONDS, COMPARE_SECONDS = 5.0, 45.0
HIGH_KOHM = 30
BARS = "▁▂▃▄▅▆▇█"
LOWEST_DB, BAR_DB = -15, 6
SPECTRUM_COLUMNS = 64


def check(
    stream: Annotated[str | None, typer.Option(metavar="NAME", help="The LSL stream's name or source id.")] = None,
    seconds: Annotated[
        float | None,
        typer.Option(min=1, help="Stop after this long. Default: at Ctrl-C; with --json 5, or 45 to compare."),
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Start with the headset off, and see what putting it on changes.")
    ] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Show each channel's quality twice a second, with what to do. Run it while gelling, and with the headset on."""
    from rich.console import Console
    from rich.live import Live

    from ..acquisition.live.connect import open_source
    from ..acquisition.live.monitor import watch
    from ..configs.load import settings_from

    settings = settings_from(config)
    amplifier = settings.amplifier.model_copy(update={"stream": stream or settings.amplifier.stream})
    console = Console(markup=False, emoji=False, highlight=False, quiet=as_json)
    report = None
    with (
        closing(open_source(amplifier, measure_impedances=True)) as source,
        Live(console=console, auto_refresh=False) as live,
        suppress(KeyboardInterrupt),
    ):
        lasts_s = seconds or ((COMPARE_SECONDS if compare else JSON_SECONDS) if as_json else math.inf)
        for report in watch(source, settings.channels, lasts_s, compare):
            live.update(_picture(report, "_.:-=+*#" if console.options.ascii_only else BARS), refresh=True)
    if not console.is_terminal:
        console.line()
    if report is not None and report["problem"]:
        raise InputError(report["problem"])
    if as_json:
        print(json.dumps(report, indent=2))


def _picture(report: dict[str, Any], bars: str) -> "RenderableType":
    """A grid, so that 256 channels fit on a screen, and each piece of advice once."""
    from rich.columns import Columns
    from rich.console import Group
    from rich.text import Text

    cells, advised = [], defaultdict(list)
    for channel in report["channels"]:
        kohm = channel["impedance_kohm"]
        high = kohm is not None and kohm > HIGH_KOHM
        text = f"{channel['name']:<5} {channel['problem'] or format(channel['rms_uv'], '.0f') + ' uV':<7}"
        colour = "bold red" if channel["problem"] else "yellow" if high else "green"
        cells.append(Text(text if kohm is None else f"{text} {kohm:3.0f} kOhm", colour))
        if channel["problem"] or high:
            advised[channel["advice"] or "High impedance. Part the hair and add gel."].append(channel["name"])
    good = sum(channel["problem"] is None for channel in report["channels"])
    title = f"{report['name']}{' (simulated)' * report['simulated']}, {report['sampling_rate']:g} Hz: "
    state = report["problem"] or (f"{good} of {len(cells)} channels are good" if cells else "waiting for EEG")
    advice = (Text(f"{', '.join(names)}: {sentence}") for sentence, names in advised.items())
    notes = (Text(note, "yellow") for note in report["notes"])
    spectrum = map(Text, _spectrum([channel["spectrum_db"] for channel in report["channels"]], bars))
    comparison = (Text(sentence, "cyan") for sentence in report["comparison"])
    heading = Text(title + state, "bold red" if report["problem"] else "bold")
    return Group(heading, Columns(cells, padding=(0, 2)), *spectrum, *advice, *notes, *comparison)


def _spectrum(rows_db: list[list[float]], bars: str) -> list[str]:
    """Two rows of bars over an axis. A bar is the highest hertz that it covers, so that no line is averaged away."""
    import numpy as np

    if not rows_db:
        return []
    step_hz = math.ceil(len(rows_db[0]) / SPECTRUM_COLUMNS)
    starts = range(0, len(rows_db[0]), step_hz)
    lines = []
    for label, row_db in (("highest", np.max(rows_db, axis=0)), ("median", np.median(rows_db, axis=0))):
        heights = ((np.maximum.reduceat(row_db, starts) - LOWEST_DB) // BAR_DB).clip(0, len(bars) - 1)
        lines.append(f"{label:<8}" + "".join(bars[int(height)] for height in heights))
    return [*lines, f"{'Hz':<8}" + "".join(f"{start:<10}" for start in starts[::10]).rstrip()]
