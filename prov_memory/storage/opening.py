"""Opening the ledger that a place names."""

from pathlib import Path

from prov_memory.storage import location
from prov_memory.storage.ledger import Ledger
from prov_memory.storage.sqlite import SqliteLedger


def open_ledger(place: Path | str | None, *, create: bool, base: str | None = None) -> Ledger:
    """The ledger in a folder, at a PostgreSQL URL, or with None in memory."""
    if isinstance(place, str):
        from prov_memory.storage.postgres.ledger import PostgresLedger

        return PostgresLedger(place, create=create, base=base)
    return SqliteLedger(location.prepare(place, create=create) if place else ":memory:", base=base)
