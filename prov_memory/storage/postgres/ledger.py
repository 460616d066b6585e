"""The ledger in PostgreSQL: writers take turns by scope, with ordinary row locks.

A write locks the scopes that it expects to touch, always in one order. If it turns out to have read or written another,
it is rolled back and run again with that one locked too. So two writes that could matter to each other never overlap,
and the later one has the later time.
"""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from prov_memory.errors import StoreError
from prov_memory.model.records import FORMAT
from prov_memory.model.text import digest
from prov_memory.storage import schema, versions
from prov_memory.storage.postgres import dialect
from prov_memory.storage.postgres.connections import Address, LostError, Pool, Transaction, attempts
from prov_memory.storage.postgres.tables import PostgresTables
from prov_memory.storage.rebuild import rebuild
from prov_memory.storage.sql import ONE_OF, Many
from prov_memory.storage.tables import Tables

T = TypeVar("T")

_SIDE, _FEED, _GRAPH = "", "feed", "graph"
"""The locks that are no scope's: for the tables beside the records and for adding a lock; for numbering the feed; and
for feeding a remote graph."""
_PURGE_PATIENCE = 5


class _TooNarrowError(Exception):
    """A write reached scopes that it had not locked."""


class PostgresLedger:
    """A ledger in a schema of a PostgreSQL database."""

    def __init__(self, url: str, *, create: bool, base: str | None) -> None:
        self._address = Address(url)
        self.name = self._address.shown
        self._pool = Pool(self._address)
        try:
            self._set_up(create, base)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[PostgresTables]:
        """See `Ledger.reading`."""
        with self._transaction(reading=True) as db:
            yield PostgresTables(db)

    def write(self, work: Callable[[Tables], T], scopes: Collection[str] | None = None) -> T:
        """See `Ledger.write`."""
        return self._write(work, None if scopes is None else {digest(scope) for scope in scopes} or {_SIDE})

    def settle(self, work: Callable[[Tables], object]) -> None:
        """See `Ledger.settle`."""
        self._write(work, set())

    def follow(self) -> None:
        """See `Ledger.follow`."""
        with self.reading() as tables:
            waiting = tables.has_unnumbered()
        if waiting:
            self._write(PostgresTables.number_feed, {_FEED})

    @contextmanager
    def feeding(self) -> Iterator[None]:
        """See `Ledger.feeding`."""
        with self._transaction(reading=False) as db:
            self._locked(db, {_GRAPH})
            yield

    def purge(self) -> bool:
        """See `Ledger.purge`. Each table is written anew, once no snapshot can still see its old rows."""
        now = "SELECT txid_current() % 4294967296"
        older = """SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
            AND backend_type = 'client backend' AND age(backend_xmin) > age(CAST(CAST(? AS text) AS xid))"""
        with self._transaction(reading=False) as db:
            (erased_by,) = db.execute(now).fetchone()
        deadline = time.monotonic() + _PURGE_PATIENCE
        while True:
            with self._transaction(reading=True) as db:
                if not db.execute(older, [str(erased_by)]).fetchone():
                    break
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        names = sorted(self._tables() - {"locks", "meta"})
        with self._transaction(reading=False) as db:
            db.outside("VACUUM (FULL, ANALYZE) " + ", ".join(f'"{self._address.schema}".{name}' for name in names))
        return True

    def damage(self) -> list[str]:
        """See `Ledger.damage`. The server's files are its own business."""
        return []

    def close(self) -> None:
        """See `Ledger.close`."""
        self._pool.close()

    @contextmanager
    def _transaction(self, *, reading: bool) -> Iterator[Transaction]:
        db = Transaction(self._pool, reading=reading)
        try:
            yield db
        finally:
            db.end()

    def _write(self, work: Callable[[PostgresTables], T], locks: set[str] | None) -> T:
        unsure: tuple[str, T] | None = None  # the first record and the result of a commit that got no answer
        for again in attempts():
            try:
                while True:
                    with suppress(_TooNarrowError), self._transaction(reading=False) as db:
                        self._locked(db, locks)  # which also waits until the server has ended our last attempt
                        tables = PostgresTables(db)
                        if unsure and db.execute("SELECT 1 FROM records WHERE code = ?", unsure[:1]).fetchone():
                            return unsure[1]
                        self._require_current(tables)
                        result = _attempt(work, tables, locks)
                        unsure = (tables.first_code, result) if tables.first_code else None
                        db.commit()
                        return result
            except LostError as error:
                if not again:
                    outcome = "it may or may not have been written" if unsure else "nothing was written"
                    raise StoreError(f"{error}; {outcome}") from None
        raise AssertionError  # attempts() never ends

    def _locked(self, db: Transaction, locks: set[str] | None) -> None:
        """Take these locks, or with None all of them. A lock is made only under `_SIDE`, which sorts first."""
        if locks is None:
            db.execute("SELECT 1 FROM locks WHERE name = ? FOR UPDATE", [_SIDE])
            db.execute("SELECT name FROM locks WHERE name != ? ORDER BY name FOR UPDATE", [_GRAPH])
            return
        query, names = f"SELECT name FROM locks WHERE name {ONE_OF} ORDER BY name FOR UPDATE", Many(sorted(locks))
        while len(db.execute(query, [names]).fetchall()) < len(locks):
            db.end()
            db.execute("SELECT 1 FROM locks WHERE name = ? FOR UPDATE", [_SIDE])
            db.executemany("INSERT INTO locks VALUES (?) ON CONFLICT DO NOTHING", zip(names))
            db.commit()
            db.end()

    def _require_current(self, tables: Tables) -> bool:
        noted = tables.settings()
        if not noted.get("format", "").isdecimal():
            raise StoreError(f"{self.name} has another program's tables; choose another with ?schema=NAME")
        return versions.is_current(self.name, int(noted["format"]), lambda key: noted.get(key, ""))

    def _set_up(self, create: bool, base: str | None) -> None:
        for again in attempts():  # processes that start together race to make the tables, and all but one fail
            names = self._tables()
            if names:
                break
            if not create:
                raise StoreError(f"there is no store at {self.name}; start one with init, or check the URL")
            try:
                self._create(base)
            except StoreError as error:
                if not (self._tables() or (again and isinstance(error, LostError))):
                    raise
        if not {"meta", "records", "locks"} <= names:
            raise StoreError(f"{self.name} has another program's tables; choose another with ?schema=NAME")
        with self.reading() as tables:
            current = self._require_current(tables)
        if not current:
            self._write(lambda tables: None if self._require_current(tables) else _upgrade(tables), None)

    def _tables(self) -> set[str]:
        with self._transaction(reading=True) as db:
            query = "SELECT tablename FROM pg_tables WHERE schemaname = ?"
            return {name for (name,) in db.execute(query, [self._address.schema])}

    def _create(self, base: str | None) -> None:
        with self._transaction(reading=False) as db:
            if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = ?", [self._address.schema]).fetchone():
                db.execute(f'CREATE SCHEMA "{self._address.schema}"')  # a role that was given one need not be able to
            for statement in dialect.ledger_tables():
                db.execute(statement)
            db.execute("INSERT INTO locks VALUES (?)", [_SIDE])
            tables = PostgresTables(db)
            tables.set_meta("format", str(FORMAT))
            versions.name_store(tables, base)
            _upgrade(tables)
            db.commit()


def _upgrade(tables: Tables) -> None:
    for statement in (*schema.ADDED, *dialect.view_tables()):
        tables.db.execute(statement)
    rebuild(tables)


def _attempt(work: Callable[[PostgresTables], T], tables: PostgresTables, locks: set[str] | None) -> T:
    """Neither a result nor an error counts if it came from rows that were not locked."""
    try:
        result = work(tables)
    except Exception:
        _require_locked(tables, locks)
        raise
    _require_locked(tables, locks)
    return result


def _require_locked(tables: PostgresTables, locks: set[str] | None) -> None:
    if locks is not None and not locks >= (reached := set(map(digest, tables.reached))):
        locks |= reached
        raise _TooNarrowError
