"""The list of commands."""

import typer

from .bake import bake
from .calibrate import calibrate
from .catalogue import catalogue
from .check import check
from .demo import demo
from .doctor import doctor
from .evaluate import evaluate
from .export import export
from .inspect import inspect
from .learn import learn
from .live import live
from .participants import participants
from .play import play
from .rehearse import rehearse
from .replay import replay
from .streams import streams
from .unreal import unreal
from .worker import worker

app = typer.Typer(
    help="Decode an imagined object from EEG, and show it as a particle cloud.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, calibrate, live, rehearse):
    app.command(rich_help_panel="Sessions")(command)
for command in (replay, evaluate, learn, inspect, play, export):
    app.command(rich_help_panel="Recordings")(command)
for command in (doctor, streams, check, bake, worker, unreal):
    app.command(rich_help_panel="Set-up")(command)
app.add_typer(participants, name="participants", rich_help_panel="Sessions")
app.add_typer(catalogue, name="catalogue", rich_help_panel="Set-up")
