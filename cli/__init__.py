"""The `dreamwalking` command. Each command's file imports the heavy parts on use, so that `--help` is quick."""

import io
import sys

from ..base.errors import InputError


def main() -> None:
    from .app import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot hold every word
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
