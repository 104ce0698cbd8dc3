"""The `dreamwalking` command. Each command's file imports the heavy parts on use, so that `--help` is quick."""

import io
import os
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

from ..base.errors import InputError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot hold every word
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # decoder/threads.py says why
    sys.setswitchinterval(0.001)  # or a trial waits 5 ms for each turn beside a busy thread
    _quieten_lsl()
    try:
        from .app import app

        app()
    except KeyboardInterrupt:
        sys.exit(130)
    except InputError as error:
        sys.exit(f"error: {error}")
    except BrokenExecutor as error:
        sys.exit(f"error: {error} Check the free memory, and try again.")
    except OSError as error:
        cause = f"{error.filename or 'Reading or writing failed'}: {error.strerror or error}"
        sys.exit(f"error: {cause}. Check the path, its permissions and the free space.")


def _quieten_lsl() -> None:
    """liblsl reads one settings file, so ours is named only where it would find none of the lab's."""
    places = ("lsl_api.cfg", "~/lsl_api/lsl_api.cfg", "/etc/lsl_api/lsl_api.cfg")
    if not any(Path(place).expanduser().exists() for place in places):
        os.environ.setdefault("LSLAPICFG", str(Path(__file__).parents[1] / "configs" / "lsl_api.cfg"))
