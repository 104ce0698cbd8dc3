"""`dreamwalking lag`: measure the display's lag with a photodiode."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from .options import Config, Json


def lag(
    channel: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The photodiode's channel. Default: the one that shows the flashes best."),
    ] = None,
    flashes: Annotated[int, typer.Option(min=5, max=200, help="How many. Each takes a second.")] = 30,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Measure the lag from a frame to the EEG with a photodiode, and give the setting to use.

    The scene flashes a white patch, so nobody may be wearing the headset.
    """
    from ..configs.load import settings_from
    from ..session.start import Station
    from .printing import links_of, say

    def introduce() -> None:
        server = station.server
        if as_json:
            print(json.dumps({"socket": server.socket_url, "links": links_of(server)}), flush=True)
            return
        say(f"  Scene     {server.link('scene')}\n  Headset   open {server.origin} and enter {server.pairing_code()}")
        say("Enter VR, take the headset off, fix the photodiode to a lens, and press A. Ctrl-C stops.")

    settings = settings_from(config)
    with Station(settings, say, lambda *_: None) as station:
        result = station.lag(settings, introduce, flashes, channel)
    print(json.dumps(asdict(result)) if as_json else result.in_words())
