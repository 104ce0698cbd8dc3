"""The list of commands."""

import typer

from .bake import bake
from .calibrate import calibrate
from .catalogue import catalogue
from .check import check
from .compare import compare
from .demo import demo
from .doctor import doctor
from .evaluate import evaluate
from .export import export
from .inspect import inspect
from .lab import lab
from .lag import lag
from .language import language
from .learn import learn
from .live import live
from .participants import participants
from .play import play
from .rehearse import rehearse
from .replay import replay
from .reports import reports
from .streams import streams
from .time_course import time_course
from .transfer import transfer
from .unreal import unreal
from .worker import worker

app = typer.Typer(
    help="Decode an imagined object from EEG, and show it as a particle cloud.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # loading Rich would double the time that --help takes
)
SESSIONS = (lab, demo, calibrate, live, rehearse)
RECORDINGS = (replay, evaluate, learn, inspect, play, export)
RESEARCH = (compare, transfer, time_course, reports)
SET_UP = (doctor, streams, check, lag, language, bake, worker, unreal)
for command in (*SESSIONS, *RECORDINGS, *RESEARCH, *SET_UP):
    app.command(short_help=(command.__doc__ or "").partition("\n")[0])(command)
app.add_typer(participants, name="participants")
app.add_typer(catalogue, name="catalogue")
