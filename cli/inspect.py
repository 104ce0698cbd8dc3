"""`dreamwalking inspect`: describe a recording."""

import json
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from ..base.errors import InputError
from .options import Config, Events, Json

SHOWN = 20


def inspect(
    recording: Annotated[Path, typer.Argument(help="A recording, a BIDS folder or a session.")],
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Describe a recording: its channels, rate, gaps and markers, and the trials that it would give."""
    from ..session.describe import facts_of, facts_together
    from ..session.trials import each_run, settings_for

    settings = settings_for([recording], config, event)
    facts = [facts_of(run, settings) for run in each_run([recording], settings, config)]
    if not facts:
        raise InputError(f"{recording} holds no EEG: the session ended before any was recorded.")
    if as_json:
        print(json.dumps(facts[0] if len(facts) == 1 else facts_together(recording, facts), indent=2))
        return
    for one in facts:
        _show(one)


def _show(facts: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    reasons = defaultdict(list)
    for name, why in facts["left_out"].items():
        reasons[why].append(name)
    sourced = {f"{source}:{name}": n for source, names in facts["event_sources"].items() for name, n in names.items()}
    start_s, stop_s = facts["window_s"]
    no_trials = "None. A trial is a marker imagine/<word>; map others with --event MARKER=CONCEPT."
    rows = {
        "EEG": f"{len(facts['eeg_channels'])} channels at {facts['sampling_rate']:g} Hz, {facts['seconds']:.1f} s",
        "Channels": ", ".join(facts["eeg_channels"]),
        "Left out": _lines([f"{', '.join(names)}: {why}" for why, names in reasons.items()]),
        "Gaps": _lines([f"at {time_s:.2f} s" for time_s in facts["gaps_s"]], ", "),
        "Markers": _counted(sourced if len(facts["event_sources"]) > 1 else facts["events"]) or "None",
        "Trials": _counted(facts["trials"]) or no_trials,
        "Window": f"{start_s:g} to {stop_s:g} s" if facts["trials"] else "",
        "Unusable": _counted(facts["unusable_trials"]),
        "Notes": _lines(facts["notes"]),
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold")
    table.add_column(overflow="fold")
    for title, text in rows.items():
        if text:
            table.add_row(title, _printable(text))
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(
        _printable(facts["path"]) + (" (simulated)" if facts["simulated"] else ""), style="bold", soft_wrap=True
    )
    console.print(table)


def _counted(counts: Mapping[str, int]) -> str:
    return _lines([f"{count:>4}  {' '.join(name.splitlines())[:160]}" for name, count in counts.items()])


def _lines(items: list[str], separator: str = "\n") -> str:
    more = [f"and {len(items) - SHOWN} more, which --json lists"] if len(items) > SHOWN else []
    return separator.join(items[:SHOWN] + more)


def _printable(text: str) -> str:
    """A marker must neither send the terminal commands nor hold characters that it cannot take."""
    text = text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
    return "".join(character if character.isprintable() or character == "\n" else "?" for character in text)
