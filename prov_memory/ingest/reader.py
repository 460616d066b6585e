"""What the reader of a format offers to the walk through an input."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from prov_memory.ingest.turns import Part
from prov_memory.ingest.values import Fields, is_list


class Reader:
    """Reads the records of one input in order. One that was `named` by the caller need not look for signs."""

    format: ClassVar[str]

    def __init__(self, *, named: bool) -> None:
        self.named = named

    def knows(self, record: Fields) -> bool:
        """Whether this is a record of the format."""
        raise NotImplementedError

    def read(self, record: Fields, where: str) -> Iterator[Part]:
        """The parts of a record that it knows."""
        raise NotImplementedError

    def lists(self, record: Fields) -> dict[str, Iterable[object]]:
        """If this wraps records of the format: each list of them, by its key."""
        return {}

    def around(self, wrapper: Fields, where: str) -> Iterable[Part]:
        """What a wrapper holds beside its lists. It is asked for before their records are read."""
        return ()

    def finish(self) -> Iterable[Part]:
        """What could only be told at the end of the input."""
        return ()


def lists_in(record: Fields, *keys: str) -> dict[str, Iterable[object]]:
    """The lists that a record has under these keys."""
    return {key: listed for key in keys if is_list(listed := record.get(key))}
