"""The `dreamwalking` command. Each command's file imports the heavy parts on use, so that `--help` is quick."""

import errno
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
    except OSError as error:
        if error.filename is None and error.errno != errno.ENOSPC:
            raise
        place = error.filename or "The disk"
        print(f"error: {place}: {error.strerror}. Check the path, its permissions and the free space.", file=sys.stderr)
        sys.exit(1)
