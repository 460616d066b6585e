"""The ledger in SQLite: WAL, full sync, any number of processes."""

import os
import secrets
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import msgspec

from prov_memory.errors import StoreError
from prov_memory.model.records import FORMAT
from prov_memory.rdf.vocab import DEFAULT_BASE
from prov_memory.storage import schema
from prov_memory.storage.rebuild import rebuild
from prov_memory.storage.tables import Tables

_PATIENCE = 120.0  # seconds that a writer waits for its turn
_PURGE_PATIENCE = 5  # seconds that a purge waits for readers of the old pages, while it holds up writers
_FIXES = {
    "SQLITE_BUSY": f"another process has been writing for {_PATIENCE:.0f} seconds; try again when it is done",
    "SQLITE_FULL": "nothing was written; free some disk space and try again",
    "SQLITE_IOERR": "nothing was written; check the disk's free space and health",
    "SQLITE_READONLY": "make the store's folder and files writable",
    "SQLITE_CANTOPEN": "make the store's folder and files readable and writable",
    "SQLITE_NOTADB": "it is not a prov-memory ledger; restore it from a backup or an export",
}
_REPAIR = "run `prov-memory verify` to see the damage, and `prov-memory sync --rebuild` to derive the views again"

_open: "weakref.WeakSet[SqliteLedger]" = weakref.WeakSet()


class SqliteLedger:
    """A ledger in a file. `":memory:"` keeps it in memory, and `""` in a temporary file."""

    def __init__(self, path: Path | str, *, base: str | None = None) -> None:
        self._path, self._private = path, isinstance(path, str)
        self._idle: list[sqlite3.Connection] = []
        self._turn = threading.Lock()
        self._closed = False
        _open.add(self)
        try:
            self._set_up(base or DEFAULT_BASE)
        except BaseException:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[Tables]:
        """See `Ledger.reading`."""
        return self._transaction("BEGIN", self._turn if self._private else nullcontext())

    def writing(self) -> AbstractContextManager[Tables]:
        """See `Ledger.writing`."""
        return self._transaction("BEGIN IMMEDIATE", self._turn)

    def purge(self) -> bool:
        """See `Ledger.purge`. Free pages and the slack in used ones go with a new file, and old pages with the WAL."""
        with self._turn, self._connection() as db:
            db.execute("VACUUM")
            db.execute(f"PRAGMA busy_timeout = {_PURGE_PATIENCE * 1000}")
            try:
                return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                db.execute(f"PRAGMA busy_timeout = {_PATIENCE * 1000:.0f}")

    def damage(self) -> list[str]:
        """See `Ledger.damage`."""
        with self.reading() as tables:
            return [found for (found,) in tables.db.execute("PRAGMA integrity_check(20)") if found != "ok"]

    def close(self) -> None:
        """See `Ledger.close`."""
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str, turn: AbstractContextManager[object]) -> Iterator[Tables]:
        with turn, self._connection() as db:
            db.execute(begin)
            try:
                yield Tables(db)
                db.execute("COMMIT")
            finally:
                if db.in_transaction:
                    db.execute("ROLLBACK")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError("this memory is closed; open it again with Memory(...)")
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            finally:
                self._idle.append(db)
                if self._closed:
                    self.close()
        except (sqlite3.Error, msgspec.DecodeError) as error:
            name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            raise StoreError(f"cannot use the ledger {self._path}: {error}; {_FIXES.get(name, _REPAIR)}") from error

    def _connect(self) -> sqlite3.Connection:
        target = self._path if isinstance(self._path, str) else self._path.as_uri() + "?mode=rw"
        db = sqlite3.connect(target, timeout=_PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
        try:
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA fullfsync = ON")  # macOS does not reach the disk without it
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _set_up(self, base: str) -> None:
        with self.reading() as tables:
            if self._is_current(tables):
                return
        with self._connection() as db:
            _use_wal(db)
        with self.writing() as tables:
            if self._is_current(tables):  # another process was faster
                return
            if not tables.db.execute("PRAGMA user_version").fetchone()[0]:
                for statement in schema.LEDGER:
                    tables.db.execute(statement)
                tables.db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                tables.db.execute(f"PRAGMA user_version = {FORMAT}")
                tables.set_meta("base", base)
                tables.set_meta("origin", f"{base}store/{secrets.token_hex(12)}")
            rebuild(tables)

    def _is_current(self, tables: Tables) -> bool:
        application, version, count = tables.db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not count:
            return False
        if application != schema.APPLICATION_ID:
            raise StoreError(f"{self._path} is another program's database; choose another folder for the store")
        views = 0 if version > FORMAT else int(tables.meta("views") or 0)
        if version > FORMAT or views > schema.VIEWS_VERSION:
            raise StoreError(
                f"{self._path} was written by a newer prov-memory (it has format {version}, this version reads up to "
                f"format {FORMAT} with views {schema.VIEWS_VERSION}); upgrade prov-memory"
            )
        return views == schema.VIEWS_VERSION

    def _before_fork(self) -> None:
        """A connection must not cross a fork, and a child would share its record of which locks are held."""
        self._turn.acquire()
        while self._idle and not self._private:
            self._idle.pop().close()


def _use_wal(db: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this switch needs, so processes that create a store together retry."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


_forking: list[SqliteLedger] = []


def _before_fork() -> None:
    for ledger in list(_open):
        ledger._before_fork()
        _forking.append(ledger)


def _after_fork() -> None:
    while _forking:
        _forking.pop()._turn.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
