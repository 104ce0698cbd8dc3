"""The `dreamwalking` command. Each command's file imports the heavy parts on use, so that `--help` is quick."""

import sys

from ..base.errors import InputError


def main() -> None:
    from .app import app

    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
