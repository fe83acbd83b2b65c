"""`oac serve`: a job as a labelling page and an HTTP API."""

from pathlib import Path
from typing import Annotated

import typer

from oac.cli.output import say
from oac.errors import require


def serve(
    job: Annotated[Path, typer.Argument(metavar="JOB", help="A job made by oac init.")],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    token: Annotated[
        str | None,
        typer.Option(
            metavar="SECRET",
            envvar="OAC_TOKEN",
            help="What people and programs must give. The variable keeps it out of `ps`.",
        ),
    ] = None,
) -> None:
    """Label a job in the browser, alone or as a team, and serve it to programs.

    \b
    Example:
      oac serve tickets.oac
      OAC_TOKEN=$(cat secret.txt) oac serve tickets.oac --host 0.0.0.0
    """

    def announce(address: str) -> None:
        say(f"Label at {address}\nThe API is described at {address}openapi.json. Ctrl-C stops.")

    server = require("oac.web.server", "serve")
    server.serve(job, host=host, port=port, token=token, announce=announce)
