"""`dreamwalking worker`: serve a catalogue from a cluster node."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .options import Config, Json


def worker(
    folder: Annotated[
        Path | None, typer.Option("--catalogue", metavar="DIR", help="Defaults to the starter catalogue.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On this node's loopback; 0 takes any free one.")] = 8766,
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Made if missing. Defaults to worker-token in the data folder.")
    ] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Serve search, photos, meshes and truth pictures to a lab, through an SSH tunnel."""
    import socket
    from contextlib import ExitStack, closing

    from ..base.process import JobProcess
    from ..configs.load import settings_from
    from ..generation.backends.maker import LocalMaker, try_out
    from ..generation.settings import RESIDENT
    from ..remote import service as remote
    from ..remote.messages import default_token_file
    from ..retrieval.catalogue import STARTER, Catalogue

    settings, catalogue = settings_from(config), Catalogue.open(folder or STARTER)
    token_file = token_file or settings.remote.token_file or default_token_file()
    token = remote.token_in(token_file)
    with remote.listen(port) as listener, JobProcess() as painter, ExitStack() as stack:
        catalogue.check_photos()
        catalogue.search(catalogue.cls[0], 1)  # reads the index
        if settings.truth.model:
            painter.submit(remote.paint, settings.truth, catalogue.encoder, "apple").result()  # loads both models
        maker = None
        if settings.mesh.backend in RESIDENT:
            maker = stack.enter_context(closing(LocalMaker(settings.mesh)))
            starter = Catalogue.open(STARTER)
            typer.echo(f"Loading {settings.mesh.backend}, and trying it on one picture.", err=True)
            typer.echo(f"A mesh took {try_out(maker, starter.picture(0)):.1f} s.", err=True)
        port, node = listener.getsockname()[1], socket.gethostname()
        if as_json:
            typer.echo(json.dumps({"node": node, "port": port, "token_file": str(token_file)}))
        else:
            typer.echo(
                f"Serving {catalogue.photo_count} photos{', meshes' * bool(maker)}"
                f"{' and truth pictures' * bool(settings.truth.model)}. "
                f"In the lab, copy {token_file}, set remote.port = {port}, and run:\n"
                f"  ssh -N -J LOGIN_NODE -L 127.0.0.1:{port}:127.0.0.1:{port} {node}"
            )
        remote.serve(remote.make_app(catalogue, settings, painter, maker, token), listener)
