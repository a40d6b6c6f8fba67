"""`steadyline serve`: a model behind HTTP."""

import socket
from pathlib import Path
from typing import Annotated

import typer

from steadyline import access
from steadyline.cli._terminal import tell
from steadyline.errors import SteadylineError
from steadyline.messages import msg

TOKEN = "STEADYLINE_TOKEN"


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.zip.")],
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help=f"The address to listen on. Any but loopback needs {TOKEN}.")] = "127.0.0.1",
) -> None:
    """Score rows over HTTP: POST /predict and /predict/batch, described at /openapi.json."""
    hosts, token = access.Hosts.listening_on(host), access.secret(TOKEN)
    if not hosts.local and token is None:
        raise SteadylineError(
            msg("Other computers could reach this server, and it has no token."),
            msg("Set the environment variable {name} to a long secret, or listen on 127.0.0.1.", name=TOKEN),
        )
    import uvicorn

    from steadyline.export.modelfile import load_model
    from steadyline.serve.app import create_app

    app = create_app(load_model(model), hosts, token)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SteadylineError(
            msg("Cannot listen on {address}: {reason}.", address=f"{host}:{port}", reason=error.strerror),
            msg("Choose another --port, or check --host."),
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an acknowledgement
    tell(msg("The model is at {url}. Press Ctrl+C to stop.", url=access.url(host, port)))
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_keep_alive=75)).run([listener])
