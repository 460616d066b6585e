"""The command that runs the HTTP server."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from prov_memory.cli import output
from prov_memory.cli.command import command
from prov_memory.cli.options import group, option
from prov_memory.cli.run import Run


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Ctrl+C is the usual way to stop a server. Python would then wait for the calls that were cut off."""
    try:
        yield
    except KeyboardInterrupt:
        if sum(not thread.daemon for thread in threading.enumerate()) > 1:
            os._exit(0)  # the store is closed, and a write is kept whole or not at all


@command("serve", "--all-scopes serve --port 0", "serve --public-host memory.example.org")
@group(
    option("--host", "ADDRESS", "Where to listen. Default: 127.0.0.1."),
    option("--port", "N", "0 picks a free one. Default: 7768.", type=int),
    option("--public-host", "NAME", "A name that it is reached by.", name="public_hosts", multiple=True),
    option("--timeout-s", "SECONDS", "End a query after this. Default: 30.", type=float),
)
@click.option("--require-token", is_flag=True, help="Need a token on loopback too, as on a shared machine.")
def serve(run: Run, **options: Any) -> None:
    """Serve the review page, a JSON API, a SPARQL endpoint and MCP over HTTP.

    On loopback, any program on this machine can use it without a token, as the options before `serve` say.
    With another --host or a --public-host, every request needs a token.
    """
    from prov_memory.server import app

    def ready(address: str) -> None:
        run.show(output.Said(f"Serving on {address}", {"address": address}))

    with until_interrupted(), run.memory as memory:
        app.serve(memory, ready=ready, **options)
