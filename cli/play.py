"""`dreamwalking play`: stream a recording over LSL."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from .options import Config

LINGER_S = 3.0


def play(
    recording: Annotated[Path, typer.Argument(help="A recording, or a session or BIDS folder that holds one.")],
    speed: Annotated[float, typer.Option(help="1 is real time, 10 is ten times as fast.")] = 1.0,
    name: Annotated[str | None, typer.Option(help="The stream's name. Defaults to the file's.")] = None,
    wait: Annotated[bool, typer.Option(help="Start only once a consumer has connected, so none of it is lost.")] = True,
    config: Config = None,
) -> None:
    """Stream a recording's EEG and markers over LSL, in place of an amplifier."""
    if not speed > 0:
        raise InputError(f"--speed must be above zero, not {speed:g}. 1 is real time.")
    from rich.console import Console
    from rich.progress import Progress

    from ..acquisition.live.player import Player
    from ..session.trials import each_run, settings_for

    as_sent = settings_for([recording], config).changed("channels", reference=())  # the consumer applies it
    found = (run.recording for run in each_run([recording], as_sent))
    if (played := next(found, None)) is None:
        raise InputError(f"{recording} holds no EEG: the session ended before any was recorded.")
    if next(found, None):
        raise InputError(f"{recording} holds several recordings. Name one of them, such as {played.path}.")
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    for note in played.notes:
        console.print(note)
    with Player(played, name) as player:
        console.print(
            f'Streaming {"simulated " if played.simulated else ""}EEG as "{player.name}" '
            f"(source id {player.source_id}): {len(played.channels)} channels at {played.rate_hz:g} Hz, "
            f'{played.seconds:.1f} s, with {len(played.events)} markers as "{player.name}-markers".'
        )
        if wait:
            console.print("Waiting for a consumer, such as `dreamwalking live`. --no-wait starts at once.")
            player.wait_for_consumer()
        with Progress(console=console) as progress:
            task = progress.add_task("Playing", total=played.seconds)
            player.play(speed, lambda seconds: progress.update(task, completed=seconds))
        # At speed the consumer can fall behind, by more for a larger recording.
        player.linger(LINGER_S + (2 * LINGER_S + played.samples_uv.nbytes / 5e6 if speed > 1 else 0))
    console.print(f"Played {played.seconds:.1f} s.")
