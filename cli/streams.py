"""`dreamwalking streams`: list the LSL streams in sight."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import Config, Json

if TYPE_CHECKING:
    from pylsl import StreamInfo

    from ..configs.settings import Settings


def streams(
    seconds: Annotated[float, typer.Option(min=0.5, max=60, help="How long to search.")] = 1.2,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """List the LSL streams that this machine can see, and the EEG channels of each."""
    import pylsl

    from ..configs.load import settings_from

    settings = settings_from(config)
    infos = sorted(pylsl.resolve_streams(seconds), key=lambda info: (info.name(), info.hostname(), info.source_id()))
    found = [_facts(info, settings) for info in infos]
    if as_json:
        print(json.dumps(found, indent=2))
    elif found:
        _show(found)
    else:
        print(
            "No LSL stream is in sight. Start the amplifier's LSL connector, or `dreamwalking play RECORDING`. "
            "A sender on another machine needs UDP and TCP ports 16571 to 16604 open."
        )


def _facts(info: "StreamInfo", settings: "Settings") -> dict[str, Any]:
    from ..acquisition.channels.layout import layout_for
    from ..acquisition.live.discovery import is_eeg
    from ..acquisition.live.subscription import describe
    from ..base.errors import InputError

    facts: dict[str, Any] = {
        "name": info.name(),
        "type": info.type(),
        "source_id": info.source_id(),
        "host": info.hostname(),
        "channel_count": info.channel_count(),
        "sampling_rate": info.nominal_srate(),
    }
    try:
        stream = describe(info)
        facts |= {"format": stream.format, "simulated": stream.simulated}
        if is_eeg(info):
            layout = layout_for(stream, settings.channels)
            facts |= {"eeg_channels": list(layout.names), "named": layout.named, "left_out": dict(layout.left_out)}
    except InputError as error:
        facts["problem"] = str(error)
    return facts


def _show(found: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    titles = ("Name", "Type", "Source id", "Host", "Channels", "Rate", "Notes")
    table = Table(*(Column(title, overflow="fold") for title in titles), box=None)
    for facts in found:
        notes = [
            facts.get("simulated") and "Simulated.",
            facts.get("named") is False and "No channel names: set channels.montage.",
            facts.get("left_out") and f"Not EEG: {', '.join(facts['left_out'])}.",
            facts.get("problem"),
        ]
        rate = f"{facts['sampling_rate']:g} Hz" if facts["sampling_rate"] else "irregular"
        cells = (str(facts[key]) for key in ("name", "type", "source_id", "host", "channel_count"))
        table.add_row(*cells, rate, " ".join(filter(None, notes)))
    Console(markup=False, emoji=False, highlight=False).print(table)
