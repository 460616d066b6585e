"""Removing deleted rows from PostgreSQL's files, which only writing a table and its indexes anew does.

VACUUM leaves them in the free space of pages, and leaves their keys in the indexes.
"""

from contextlib import closing, suppress

from prov_memory.errors import StoreError
from prov_memory.ledger.postgres import dialect
from prov_memory.ledger.postgres.address import BusyError
from prov_memory.ledger.postgres.connections import Pool, Transaction
from prov_memory.ledger.postgres.pausing import between_writes, reserve, tries
from prov_memory.ledger.postgres.tables import PostgresTables
from prov_memory.ledger.postgres.twins import Twin
from prov_memory.ledger.sql import ONE_OF, Many

_PATIENCE = 5.0
_QUICKLY_REWRITTEN = 2**23  # bytes
_SMALL = 2**18
"""A table of fewer bytes is written anew in place, which takes about as long as putting a twin there would."""
_RESTARTS = 12

_AGE = "age(CAST(CAST(?1 AS text) AS xid))"
# The snapshot of a VACUUM keeps no rows, but that of the server's own ANALYZE does, whichever table it reads.
_OLDER = f"""SELECT 1 FROM pg_stat_activity WHERE pid != pg_backend_pid()
    AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
    AND (age(backend_xid) > {_AGE}
        OR (coalesce(datname, current_database()) = current_database() AND age(backend_xmin) > {_AGE}))"""
# A table has no size if another purge has just put its twin in its place. It then counts as large.
_TABLES = f"""SELECT relname, CAST(CAST(indexrelid AS regclass) AS text),
    coalesce(pg_total_relation_size(c.oid), {_QUICKLY_REWRITTEN})
    FROM pg_class c JOIN pg_index ON indrelid = c.oid AND indisprimary
    WHERE relnamespace = CAST(current_schema() AS regnamespace) AND relname {ONE_OF} ORDER BY 3"""
# A rewrite keeps the rows that a replica may yet ask for, and then leaves the table's oldest transaction as old.
_FILE = f"SELECT relfilenode, age(relfrozenxid) <= {_AGE} FROM pg_class WHERE oid = CAST(CAST(?2 AS text) AS regclass)"
_DONE = "scrubbed"
"""The setting with an erasure's token, and the tables that have been written anew since."""
_NO_ERASURE = "-"


def purge(pool: Pool, *, hurried: bool) -> bool:
    """Write the tables anew one by one. False if others prevent that for now; a later call skips those done."""
    with suppress(BusyError), closing(Transaction(pool, reading=False)) as db:
        return _Purge(db, 0 if hurried else _PATIENCE).run(hurried=hurried)
    return False


class _Purge:
    """One call, in transactions that follow each other on `db`. Several can run at once, and share their work."""

    def __init__(self, db: Transaction, patience: float) -> None:
        self._db, self._patience = db, patience
        self._erasures: set[str] = set()
        """The token of the erasure that this began with, and later ones. What is clean of those is clean of it."""
        self._latest, self._done = _NO_ERASURE, set[str]()

    def run(self, *, hurried: bool) -> bool:
        self._look()
        first = self._latest
        left = self._db.execute(_TABLES, [Many(set(dialect.erasable_tables()) - self._done)]).fetchall()
        if hurried and sum(size for _, _, size in left) > _QUICKLY_REWRITTEN:
            return False
        erased_by = self._outlast_snapshots()
        for table, index, size in left:
            if not any(self._step(table, index, size, erased_by) for _ in range(_RESTARTS)):
                return False
            self._done.add(table)
            self._look()
            if self._latest == first:
                PostgresTables(self._db).set_meta(_DONE, " ".join([first, *sorted(self._done)]))
            self._end()
        return True

    def _look(self) -> None:
        """Take note of the latest erasure, and of the tables that other purges have done."""
        settings = PostgresTables(self._db).settings()
        self._latest = settings.get("purge") or _NO_ERASURE
        self._erasures.add(self._latest)
        erasure, *tables = settings.get(_DONE, "").split() or [_NO_ERASURE]
        if erasure in self._erasures - {_NO_ERASURE}:
            self._done.update(tables)

    def _end(self) -> None:
        self._db.commit()
        self._db.close()

    def _outlast_snapshots(self) -> str:
        """Wait until each snapshot sees all that has committed by now. Gives the id of a transaction from now."""
        now = str(self._db.execute("SELECT txid_current() % 4294967296").fetchone()[0])
        self._end()
        for _ in tries(self._patience):
            older = self._db.execute(_OLDER, [now]).fetchone()
            self._end()
            if not older:
                break
        return now

    def _reserved(self, table: str) -> Twin:
        reserve(self._db, table, self._patience)
        self._look()
        return Twin(self._db, table)

    def _step(self, table: str, index: str, size: int, erased_by: str) -> bool:
        """Do what comes next for a table, and tell whether it is done. Between steps, another purge may have it."""
        twin, patience = self._reserved(table), self._patience
        if table in self._done:
            return True
        if size < _SMALL or not twin.is_possible():
            between_writes(self._db, lambda: self._cluster(twin, table, index, erased_by), patience)
            reserve(self._db, table, patience)
            self._db.run(f"ANALYZE {table}")
            return True
        if (filled := twin.filled(self._erasures)) and twin.is_complete():
            self._outlast_snapshots()
            twin = self._reserved(table)
            if twin.filled(self._erasures) == filled and twin.is_complete() and twin.is_possible():
                twin.take_over(patience)
                return True
        elif twin.is_watched():
            twin.fill(self._latest, patience)
        else:
            between_writes(self._db, twin.watch, patience)
        return False

    def _cluster(self, twin: Twin, table: str, index: str, erased_by: str) -> None:
        """CLUSTER does what VACUUM FULL does, but inside a transaction, which a pooler keeps on one connection."""
        before, _ = self._db.execute(_FILE, [erased_by, table]).fetchone()
        twin.abandon()
        self._db.run(f"CLUSTER {table} USING {index}")
        after, is_recent = self._db.execute(_FILE, [erased_by, table]).fetchone()
        if after == before or not is_recent:
            raise StoreError(f"the table {table} still has rows that a replica may ask for")
