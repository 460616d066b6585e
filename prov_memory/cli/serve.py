"""The HTTP server, and its tokens."""

from contextlib import suppress

import click

from prov_memory.cli import output
from prov_memory.cli.command import command
from prov_memory.cli.run import Run


@command("serve", "--all-scopes serve --port 0", "serve --public-host memory.example.org")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Where to listen. Default: 127.0.0.1.")
@click.option("--port", metavar="N", type=int, default=7768, help="0 picks a free one. Default: 7768.")
@click.option("--require-token", is_flag=True, help="Need a token on loopback too, as on a shared machine.")
@click.option("--public-host", metavar="NAME", multiple=True, help="A name that it is reached by. Repeatable.")
def serve(run: Run, host: str, port: int, require_token: bool, public_host: tuple[str, ...]) -> None:
    """Serve the review page, a JSON API, a SPARQL endpoint and MCP over HTTP.

    On loopback, any program on this machine can use it without a token, as the options before `serve` say.
    With another --host or a --public-host, every request needs a token.
    """
    from prov_memory.server import app

    def ready(address: str) -> None:
        run.show(output.Said(f"Serving on {address}", {"address": address}))

    with suppress(KeyboardInterrupt):  # the usual way to stop it
        app.serve(run.memory, host, port, require_token=require_token, public_hosts=public_host, ready=ready)
