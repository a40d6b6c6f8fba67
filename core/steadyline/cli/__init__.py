"""The `steadyline` command. Each module here with a function `command` is one sub-command, named after it."""

import atexit
import gc
import io
import os
import pkgutil
import sys
import time
from importlib import import_module
from typing import Annotated

import typer

from steadyline.cli._groups import flattened
from steadyline.errors import explain
from steadyline.languages import set_language

STARTED = time.monotonic()


def build(wanted: str | None = None) -> typer.Typer:
    """The command tree. Only the `wanted` sub-command is imported, so that each starts quickly."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback(invoke_without_command=True)
    def start(
        context: typer.Context,
        port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free from 8501.")] = None,
        host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
        browser: Annotated[bool, typer.Option(help="Open the app in the browser.")] = True,
    ) -> None:
        """From a plant export to a model, a set-point and a report. With no command, starts the app."""
        if context.invoked_subcommand is None:
            from steadyline.ui.server import serve

            serve(host, port, browser)

    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    for name in [wanted] if wanted in names else names if wanted else []:
        module = import_module(f"{__name__}.{name}")
        if hasattr(module, "command"):
            app.command(str(name).replace("_", "-"))(flattened(module.command))
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    atexit.register(gc.freeze)  # or Python ends with a long search for garbage
    first = arguments[0].replace("-", "_") if arguments else None
    starts_app = first is None or (first.startswith("_") and "--help" not in arguments)
    try:
        set_language(os.environ.get("STEADYLINE_LANGUAGE", "en"))
        build(None if starts_app else first)(arguments, prog_name="steadyline")
    except Exception as error:
        if os.environ.get("STEADYLINE_DEBUG"):
            raise
        told = explain(error)
        print(f"{told.cause}\n{told.remedy}", file=sys.stderr)
        raise SystemExit(1) from None
