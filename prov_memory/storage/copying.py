"""Copying a store from one ledger to another, of either kind, with the same ids and history."""

from prov_memory.errors import InvalidInputError
from prov_memory.model.progress import Progress, tracked
from prov_memory.storage.ledger import Ledger
from prov_memory.storage.rebuild import rebuild, timed
from prov_memory.storage.schema import SIDE_TABLES
from prov_memory.storage.tables import Tables

_OF_THE_LEDGER = ("format", "views", "generation", "purge")
"""The settings that describe a ledger, and not the store in it."""


def copy_into(source: Ledger, target: Ledger, progress: Progress | None = None) -> int:
    """Fill an empty ledger with a snapshot of another, all or nothing, and give the number of records."""

    def fill(tables: Tables) -> int:
        if tables.size():
            raise InvalidInputError(
                f"{target.name} has records already, and a copy overwrites nothing; name a new store"
            )
        with source.reading() as original:
            count = 0
            for now, row, _ in timed(tracked(original.rows(), progress, "Copying", original.size())):
                tables.add_row(row, now)
                count += 1
            for key, value in original.settings().items():
                if key not in _OF_THE_LEDGER:
                    tables.set_meta(key, value)
            for name in SIDE_TABLES:
                tables.take_table(name, original)
            until = original.clock()
        rebuild(tables, until, progress)
        return count

    return target.write(fill)
