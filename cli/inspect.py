"""`dreamwalking inspect`: describe a recording."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..base.errors import InputError
from .options import Config, Events, Json, settings_from

if TYPE_CHECKING:
    from ..acquisition.recording import Recording
    from ..configs.settings import Settings

SHOWN = 20


def inspect(
    recording: Annotated[Path, typer.Argument(help="A recording, a BIDS folder or a session.")],
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Describe a recording: its channels, rate, gaps and markers, and the trials that it would give."""
    from ..session.recordings import recordings_at

    settings = settings_from(config, event)
    facts = [_facts(one, settings) for one in recordings_at([recording], settings)]
    if not facts:
        raise InputError(f"{recording} holds no EEG: the session ended before any was recorded.")
    if as_json:
        print(json.dumps(facts[0] if len(facts) == 1 else _together(recording, facts), indent=2))
        return
    for one in facts:
        _show(one)


def _facts(recording: "Recording", settings: "Settings") -> dict[str, Any]:
    import numpy as np

    from ..acquisition.channels.layout import MONTAGE_CURE, scalp_xy
    from ..acquisition.events import cue_of, window_of

    window_s = window_of(settings.events, recording.path) or settings.decoder.window_s
    trials, unusable = Counter[str](), Counter[str]()
    for event in recording.events:
        if cue := cue_of(event.name, settings.events, recording.path):
            trials[f"{cue.task}/{cue.label}"] += 1
            epoch = recording.epoch(event.sample, window_s)
            if epoch.fault or not np.isfinite(epoch.samples_uv).all():
                unusable[epoch.fault or "The trial holds samples that are not numbers."] += 1
    notes = list(recording.notes)
    if not any(map(scalp_xy, recording.channels)):
        notes.append(f"No channel has the name of a scalp position. {MONTAGE_CURE}")
    return {
        "path": str(recording.path),
        "eeg_channels": list(recording.channels),
        "sampling_rate": recording.rate_hz,
        "seconds": recording.seconds,
        "events": dict(Counter(event.name for event in recording.events).most_common()),
        "left_out": dict(recording.left_out),
        "gaps_s": [index / recording.rate_hz for index in recording.breaks],
        "trials": dict(sorted(trials.items())),
        "unusable_trials": dict(unusable),
        "window_s": list(window_s),
        "simulated": recording.simulated,
        "notes": notes,
    }


def _together(folder: Path, facts: list[dict[str, Any]]) -> dict[str, Any]:
    """Sum up a folder: the channels that all its recordings have, their rate if they agree, and the totals."""
    rates = {one["sampling_rate"] for one in facts}
    return {
        "path": str(folder),
        "eeg_channels": [name for name in facts[0]["eeg_channels"] if all(name in f["eeg_channels"] for f in facts)],
        "sampling_rate": rates.pop() if len(rates) == 1 else None,
        "seconds": sum(one["seconds"] for one in facts),
        **{key: dict(sum((Counter(one[key]) for one in facts), Counter())) for key in ("events", "trials")},
        "recordings": facts,
    }


def _show(facts: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    reasons = defaultdict(list)
    for name, why in facts["left_out"].items():
        reasons[why].append(name)
    start_s, stop_s = facts["window_s"]
    no_trials = "None. A trial is a marker imagine/<word>; map others with --event MARKER=CONCEPT."
    rows = {
        "EEG": f"{len(facts['eeg_channels'])} channels at {facts['sampling_rate']:g} Hz, {facts['seconds']:.1f} s",
        "Channels": ", ".join(facts["eeg_channels"]),
        "Left out": _lines([f"{', '.join(names)}: {why}" for why, names in reasons.items()]),
        "Gaps": _lines([f"at {time_s:.2f} s" for time_s in facts["gaps_s"]], ", "),
        "Markers": _counted(facts["events"]) or "None",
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
