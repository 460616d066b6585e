"""The commands that add claims."""

from typing import Any

import click

from prov_memory.cli import inputs, options
from prov_memory.cli.claim_json import read_claims
from prov_memory.cli.command import command
from prov_memory.cli.run import Run


@command(
    'remember "Never deploy on a Friday." --source human --kind direction',
    'remember "The timeout is 30 s." --source tool --file config.yaml --quote "timeout: 30"',
    'remember "That is probably too low." --source model --derived-from RAk3f9a2Qx_d',
)
@click.argument("text")
@options.source
@options.claim_fields
def remember(run: Run, text: str, **fields: Any) -> object:
    """Write a claim, with its class.

    TEXT is the claim, or - to read it from standard input. The class is human for a person's own words, relayed for a
    person's statement in an agent's words, tool for what a tool or file showed (it needs evidence), and model for a
    model's own conclusion.
    """
    words = inputs.text(text)
    return run.creating(lambda memory: memory.remember(words, **fields))


@command("remember-many claims.jsonl", empty="No claims.")
@click.argument("file")
def remember_many(run: Run, file: str) -> object:
    """Write the claims in a JSON or JSONL file, all or none.

    FILE may be - for standard input. Each claim is an object with the Python keywords of remember, and its paths start
    at the project's root. Command evidence is run, so read a stranger's file first.

    \b
      {"text": "The timeout is 30 s.", "source": "tool",
       "evidence": [{"type": "file", "path": "config.yaml", "lines": 1}]}
    """
    claims = read_claims(inputs.content(file))
    return run.creating(lambda memory: memory.remember_many(claims, progress=run.progress))


@command("ingest chat.json --user-is-human", "ingest session.jsonl", "ingest memories.json --format mem0")
@click.argument("file")
@click.option(
    "--user-is-human",
    is_flag=True,
    help="A person typed the user turns. Without this, they are model, unless a Claude Code log shows who typed.",
)
@click.option("--conversation", metavar="NAME", help="A name for the conversation.")
@click.option(
    "--format",
    metavar="NAME",
    help="openai, anthropic, openai-responses, claude-code, swe-agent, mem0, graphiti or mcp-memory. Default: any.",
)
def ingest(run: Run, file: str, **keywords: Any) -> object:
    """Capture a transcript, classing each turn by its channel, or import an export.

    FILE is JSON or JSONL, or - for standard input: OpenAI or Anthropic messages, Responses items, a Claude Code log, a
    SWE-agent trajectory, or an export of mem0, Graphiti or the MCP reference memory server. What was captured or
    imported before is not added again.
    """
    piped = inputs.content(file) if inputs.is_pipe(file) else None
    return run.creating(
        lambda memory: memory.ingest(piped.rewound() if piped else file, progress=run.progress, **keywords)
    )
