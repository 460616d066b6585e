"""The commands that an agent's harness runs, and the one that runs a model."""

import os
from typing import Any

import click

from prov_memory.cli.command import command
from prov_memory.cli.run import Run
from prov_memory.errors import InvalidInputError
from prov_memory.gating.endpoint import ChatEndpoint
from prov_memory.model.enums import LIVE, Kind


@command("mcp", "--store /projects/api/.prov-memory --root /projects/api --agent cursor mcp")
def mcp(run: Run) -> None:
    """Serve the gated tools to an MCP client, on standard input and output.

    The client starts this command. `prov-memory install claude-code` prints the stanza for its settings.
    """
    from prov_memory.integrations.mcp import serve_stdio

    with run.settings.open(create=True) as memory:
        serve_stdio(memory)


@command(
    "distill --conversation chat-1 --url http://localhost:11434/v1 --model llama3.2",
    "distill RAk3f9a2Qx_d RAp81xq0Lm4e --url http://localhost:8080/v1 --model local",
)
@click.argument("claims", metavar="[CLAIM]...", nargs=-1)
@click.option("--conversation", metavar="NAME", help="Take the utterances of this conversation.")
@click.option("--url", metavar="URL", required=True, help="The base of an OpenAI-compatible API.")
@click.option("--model", metavar="NAME", required=True, help="The model to ask.")
def distill(run: Run, claims: tuple[str, ...], conversation: str | None, **endpoint: Any) -> object:
    """Have a model turn captured turns into short typed notes.

    The turns are sent to that API, with the key in $PROV_MEMORY_LLM_KEY if it is set.
    """
    if not claims and conversation is None:
        raise InvalidInputError("say which turns to distil: give their ids, or --conversation")
    llm = ChatEndpoint(**endpoint, api_key=os.environ.get("PROV_MEMORY_LLM_KEY"))
    turns = (
        list(run.memory.claims(status=LIVE, conversation=conversation, kinds=Kind.UTTERANCE)) if conversation else []
    )
    if not claims and not turns:
        raise InvalidInputError("that conversation has no live utterance in this scope; check its name")
    return run.memory.distill([*claims, *turns], llm=llm, progress=run.progress)
