"""The look on a terminal. Only this module imports rich, and it gives rich `Text`, never markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich import box, progress
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from prov_memory.model.answers import ONLY_A_GUESS, Lineage
from prov_memory.model.enums import Source, Status

_CLASSES = {Source.HUMAN: "green", Source.RELAYED: "cyan", Source.TOOL: "bright_blue", Source.MODEL: "magenta"}
_WARNING, _ALARM = "yellow", "red"

# A claim's own further lines are indented by four, so a label inside its text is never painted as one.
_LABEL = re.compile(rf"\[({'|'.join(Source)}) · [^\]]*\]")
_MARGIN, _BRANCHES = re.compile(" *"), re.compile("[ │├└─]*")
_HANG = 4
_STATUS = re.compile(rf"[^·]*·[^·]*· (({'|'.join(Status).upper()}):[^·]*) ·")
_RAILS = str.maketrans("├└─", "││ ")
_LINES = {"Not applied": f"bold {_WARNING}", "conflict ": "bold", "change ": "bold", ONLY_A_GUESS: _WARNING}
_NARROWEST = 20


class Painter:
    """Turns results into text with escape codes, wrapped to the terminal. In a pipe, it only wraps."""

    def __init__(self, *, widest: int | None = None, terminal: bool = True) -> None:
        self._console = Console(force_terminal=terminal, markup=False, emoji=False, highlight=False)
        if widest:
            self._console.width = min(widest, self._console.width) if terminal else widest

    def paint(self, result: object) -> str:
        """`str(result)`, with each label coloured by its class and status."""
        if not (text := str(result)):
            return ""
        return self._rendered(Text("\n").join(self._lines(text.split("\n"), tree=isinstance(result, Lineage))))

    def heading(self, text: str) -> str:
        """A line in bold."""
        return self._rendered(Text("\n").join(self._wrapped(Text(text, "bold"), "", "")))

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        """A table whose cells wrap and are never cut."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        styles = {f"pm:{source.title()}": colour for source, colour in _CLASSES.items()}
        for column in columns:
            table.add_column(Text(column), overflow="fold")
        for row in rows:
            table.add_row(*(Text(cell, styles.get(cell, "")) for cell in row))
        return self._rendered(table)

    def _lines(self, lines: list[str], *, tree: bool) -> Iterator[Text]:
        margins = (_BRANCHES if tree else _MARGIN).match
        leads = [match[0] if (match := margins(line)) else "" for line in lines]
        for line, lead, next_lead in zip_longest(lines, leads, leads[1:], fillvalue=""):
            body = line[len(lead) :]
            ours = tree or len(lead) < _HANG
            rails = next_lead.translate(_RAILS) if tree else ""
            hang = rails.ljust(len(lead) + _HANG) if ours else lead
            if len(hang) + _NARROWEST > self._console.width and not tree:
                lead, body, hang = lead[:_HANG], line[len(lead[:_HANG]) :], " " * _HANG
            yield from self._wrapped(_painted(body) if ours else Text(body), lead, hang)

    def _wrapped(self, text: Text, lead: str, hang: str) -> Iterator[Text]:
        text.expand_tabs(_HANG)
        first, *more = self._fitted(text, lead)
        yield Text.assemble(lead, first)
        if more:
            rest = text[len(text) - len(text.plain[len(first) :].lstrip()) :]
            yield from (Text.assemble(hang, line) for line in self._fitted(rest, hang))

    def _fitted(self, text: Text, margin: str) -> list[Text]:
        lines = list(text.wrap(self._console, max(self._console.width - len(margin), _NARROWEST), overflow="fold"))
        for line in lines:
            line.rstrip()
        return lines

    def _rendered(self, renderable: RenderableType) -> str:
        with self._console.capture() as captured:
            self._console.print(renderable, soft_wrap=isinstance(renderable, Text))
        return captured.get()


def _painted(line: str) -> Text:
    text = Text(line)
    if label := _LABEL.match(line):
        text.stylize(_CLASSES[Source(label[1])], *label.span())
        text.stylize("bold", *label.span(1))
        if state := _STATUS.match(label[0]):
            text.stylize(_WARNING if Status(state[2].lower()).is_live else _ALARM, *state.span(1))
            text.stylize("bold", *state.span(2))
    for start, style in _LINES.items():
        if line.startswith(start):
            text.stylize(style)
    return text


class Bar:
    """A progress bar on standard error that shows the current stage, and leaves nothing behind."""

    def __init__(self) -> None:
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[count]}", markup=False),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._stage: str | None = None

    def update(self, stage: str, done: int, total: int | None) -> None:
        """Show how far `stage` has got."""
        count = f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
        if stage != self._stage:
            for task in self._bars.task_ids:
                self._bars.remove_task(task)
            self._bars.add_task(stage, total=total, completed=done, count=count)
            self._bars.start()
            self._stage = stage
        self._bars.update(self._bars.task_ids[0], completed=done, total=total, count=count)

    def close(self) -> None:
        """Remove the bar, and show the cursor again."""
        self._bars.stop()
