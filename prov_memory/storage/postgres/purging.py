"""Removing the bytes of deleted rows from the server's table and index files."""

import time
from contextlib import closing

from prov_memory.storage.postgres import dialect
from prov_memory.storage.postgres.connections import Pool, Transaction
from prov_memory.storage.sql import ONE_OF, Many

_PATIENCE = 5.0
_LOCK_PATIENCE = 2.0
"""While a rewrite waits for a table, everybody else waits behind it."""

_AGE = "age(CAST(CAST(?1 AS text) AS xid))"
_OLDER = f"""SELECT 1 FROM pg_stat_activity WHERE usesysid IS NOT NULL AND pid != pg_backend_pid()
    AND (age(backend_xid) > {_AGE} OR (datname = current_database() AND age(backend_xmin) > {_AGE}))"""
_OURS = f"FROM pg_class WHERE relnamespace = CAST(current_schema() AS regnamespace) AND relname {ONE_OF}"


def purge(pool: Pool) -> bool:
    """Write each table anew, once no snapshot can still see its old rows. False if something holds that up for now."""
    with closing(Transaction(pool, reading=False)) as db:
        erased_by = str(db.execute("SELECT txid_current() % 4294967296").fetchone()[0])
        names = Many(name for (name,) in db.execute(f"SELECT relname {_OURS}", [Many(dialect.erasable_tables())]))
    deadline = time.monotonic() + _PATIENCE
    while _finds(pool, _OLDER, [erased_by]):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    with closing(Transaction(pool, reading=False)) as db:
        tables = ", ".join(f'"{pool.address.schema}".{name}' for name in names)
        db.outside(f"VACUUM (FULL, ANALYZE) {tables}", _LOCK_PATIENCE)
    # With no error, VACUUM skips another role's tables, and keeps the rows that a replica may yet ask for.
    return not _finds(pool, f"SELECT 1 {_OURS.replace('?', '?2')} AND age(relfrozenxid) > {_AGE}", [erased_by, names])


def _finds(pool: Pool, query: str, values: list[object]) -> bool:
    with closing(Transaction(pool, reading=True)) as db:
        return db.execute(query, values).fetchone() is not None
