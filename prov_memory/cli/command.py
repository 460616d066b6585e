"""What makes a function a command: `--json`, help with examples, and the printing of its result."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import wraps
from typing import Any

import click

from prov_memory.cli.run import Run

Callback = Callable[..., Any]

_ORDER = "prov_memory.order"


def command(*examples: str, empty: str | None = None) -> Callable[[Callback], click.Command]:
    """Make a command of a function that takes a `Run` and then its parameters. What it returns is shown.

    `examples` are command lines without the program's name. `empty` is said on a terminal if there is nothing to show.
    """

    def decorate(function: Callback) -> click.Command:
        @wraps(function)
        def callback(*, as_json: bool, **given: Any) -> None:
            with ExitStack() as resources:
                run = Run(click.get_current_context().obj, resources, as_json=as_json, empty=empty)
                if (result := function(run, **given)) is not None:
                    run.show(result)

        made = click.command(function.__name__.replace("_", "-"), cls=_Command)(callback)
        made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."))
        made.examples = examples
        return made

    return decorate


def typed_order() -> list[str]:
    """The names of the running command's parameters as they were typed, once for each use."""
    order: list[str] = click.get_current_context().meta[_ORDER]
    return order


def write_examples(formatter: click.HelpFormatter, examples: Iterable[str]) -> None:
    """End a help page with examples, which are never wrapped, so that they can be pasted."""
    with formatter.section("Examples"):
        for example in examples:
            formatter.write(f"  prov-memory {example}\n")


class HeadedOption(click.Option):
    """An option that the help lists under a heading."""

    heading = "Options"


class _Command(click.Command):
    examples: tuple[str, ...] = ()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            _, _, order = self.make_parser(ctx).parse_args(list(args))
        except click.NoSuchOption as error:
            if any(error.option_name in each.opts for each in ctx.find_root().command.params):
                name = error.option_name
                ctx.fail(f"{name} goes before the command, as in: prov-memory {name} ... {self.name}")
            raise
        except click.UsageError as error:
            error.ctx = ctx
            raise
        ctx.meta[_ORDER] = [each.name for each in order]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (record := each.get_help_record(ctx)):
                sections.setdefault(getattr(each, "heading", HeadedOption.heading), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_examples(formatter, self.examples)
