"""The commands that pass memory on."""

from typing import Any

import click

from prov_memory.cli import inputs
from prov_memory.cli.command import command
from prov_memory.cli.run import Run
from prov_memory.handover.unpacking import never_a_path


@command('summarize "CI is probably failing on the timeout." RAk3f9a2Qx_d RAp81xq0Lm4e --strict')
@click.argument("text")
@click.argument("claims", metavar="CLAIM...", nargs=-1)
@click.option("--strict", is_flag=True, help="Refuse a summary that is surer than its inputs, instead of flagging it.")
@click.option("--by", metavar="NAME", help="Who wrote the summary. Default: the agent.")
@click.option("--conversation", metavar="NAME", help="The conversation that it belongs to.")
def summarize(run: Run, text: str, claims: tuple[str, ...], **keywords: Any) -> object:
    """Store a summary of claims, with their classes and doubts.

    TEXT is the summary, or - for standard input.
    """
    return run.memory.summarize(claims, inputs.text(text), **keywords)


@command("capsule --budget 4000", "capsule --json")
@click.option("--budget", metavar="N", type=int, help="The most characters that the Markdown may have.")
def capsule(run: Run, budget: int | None) -> object:
    """Write a hand-over for a successor.

    It is Markdown for a prompt, or with --json what `resume` reads.
    """
    return run.memory.capsule(budget=budget)


@command("resume capsule.json", "resume notes.md")
@click.argument("file")
def resume(run: Run, file: str) -> object:
    """Take up a hand-over, and say what has changed since.

    FILE holds a capsule's JSON or free text, or is - for standard input.
    """
    text = never_a_path(inputs.text_of(file))
    return run.creating(lambda memory: memory.resume(text))
