"""Timing several things in turns, so that all of them meet the same machine."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    """How long one call takes."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def in_turns(works: Mapping[str, Callable[[Any], Any]], inputs: Sequence[Any], turn: int = 10) -> dict[str, float]:
    """The median time of each work, in milliseconds. Each takes `turn` inputs, and then the next has them."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for start in range(0, len(inputs), turn):
        for name, work in works.items():
            times[name] += [seconds(work, each) for each in inputs[start : start + turn]]
    return {name: 1000 * statistics.median(some) for name, some in times.items()}


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a Markdown table."""
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def ms(milliseconds: float) -> str:
    """A time with about three digits."""
    return f"{milliseconds:,.{2 if milliseconds < 10 else 1 if milliseconds < 100 else 0}f} ms"
