"""Running the fold over records that are already decided."""

from collections.abc import Iterable
from datetime import datetime

from prov_memory.belief.fold import Fold
from prov_memory.belief.tables import BeliefTables
from prov_memory.model.records import Entry
from prov_memory.model.times import TICK


def pass_time(tables: BeliefTables, now: datetime) -> None:
    """Settle, in order, each moment up to `now` at which time alone changed a claim."""
    while (wake := tables.next_wake()) and wake <= now:
        Fold(tables, wake).settle()


def replay_change(tables: BeliefTables, now: datetime, entries: Iterable[Entry]) -> None:
    """Apply the records that took effect at `now`."""
    pass_time(tables, now - TICK)
    fold = Fold(tables, now)
    for entry in entries:
        fold.apply(entry)
    fold.settle()
