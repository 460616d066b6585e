"""The command that an MCP client runs."""

from prov_memory.cli.command import command
from prov_memory.cli.run import Run


@command("mcp", "--store /projects/api/.prov-memory --root /projects/api --agent cursor mcp")
def mcp(run: Run) -> None:
    """Serve the gated tools to an MCP client, on standard input and output.

    The client starts this command. `prov-memory install claude-code` prints the stanza for its settings.
    """
    from prov_memory.integrations.mcp import serve_stdio

    with run.settings.open(create=True) as memory:
        serve_stdio(memory)
