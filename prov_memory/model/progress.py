"""How long work tells a caller how far it has got."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, int, int | None], None]
"""Called now and then with the stage, how much of it is done, and how much there is if that is known."""

_EVERY = 200


def tracked(items: Iterable[T], progress: Progress | None, stage: str, total: int | None = None) -> Iterator[T]:
    """`items`, reporting as they are taken."""
    for done, item in enumerate(items, 1):
        if progress and done % _EVERY == 0:
            progress(stage, done, total)
        yield item
