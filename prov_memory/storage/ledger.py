"""What the rest of the package needs from a ledger."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from prov_memory.storage.tables import Tables


class Ledger(Protocol):
    """The durable copy of every record, with the belief state derived from it. Safe across threads and processes."""

    def reading(self) -> AbstractContextManager[Tables]:
        """A snapshot. It holds up no writer."""

    def writing(self) -> AbstractContextManager[Tables]:
        """A transaction that no other writer runs beside. Once the block has ended without error, it is on disk."""

    def settle(self, work: Callable[[Tables], object]) -> None:
        """Write what a read needs and anybody can derive again.

        If the ledger is full or read-only, it goes to a copy in memory, which serves reads until the ledger changes.
        """

    def copy_to(self, file: Path) -> int:
        """Fill an empty file with a snapshot, free of anything erased, and give its number of records."""

    def purge(self) -> bool:
        """Leave no trace in any file of what was overwritten or deleted. False if a reader holds that up for now."""

    def damage(self) -> list[str]:
        """What the database's own checks find wrong."""

    def close(self) -> None:
        """Let go of every connection."""
