"""Connections to one PostgreSQL server, with every failure turned into a `StoreError` that shows no password."""

import os
import re
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from prov_memory.errors import InvalidInputError, ProvMemoryError, StoreError
from prov_memory.model.text import one_line
from prov_memory.storage.connections import CLOSED, PATIENCE
from prov_memory.storage.diagnosis import REPAIR, DamageError, UnwritableError
from prov_memory.storage.postgres.dialect import translated
from prov_memory.storage.sql import Many, Rows

RECONNECT_SECONDS = 30.0
"""How long a call waits for a server that has gone away."""

_POOL = 10
_YOUNG = 2.0
"""A read that loses its connection within this many seconds goes on in a new snapshot. A longer one fails."""
_SCHEMA = re.compile(r"(?<=[?&])schema=([^&]*)&?")
_DEFAULTS = {"connect_timeout": "10", "keepalives_idle": "30", "fallback_application_name": "prov-memory"}
_FORM = "write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with @ / ? % and : in a password percent-encoded"

Connection = psycopg.Connection[Any]


class LostError(StoreError):
    """The connection broke, or the server asked for the transaction to be run again."""


class Address:
    """A store's URL. `?schema=NAME` is ours, and all else is libpq's."""

    def __init__(self, url: str) -> None:
        named = _SCHEMA.search(url)
        self.schema = unquote(named[1]) if named else "prov_memory"
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", self.schema):
            raise InvalidInputError(
                "the URL's schema must be lower-case letters, digits and _, and start with no digit"
            )
        try:
            given = conninfo_to_dict(_SCHEMA.sub("", url).rstrip("?&"))
        except (psycopg.Error, ValueError):  # whose message would repeat the URL
            raise InvalidInputError(f"the store's URL cannot be read; {_FORM}") from None
        self.settings: dict[str, Any] = {**_DEFAULTS, **given, "client_encoding": "UTF8"}
        host, port, name = (str(given.get(key) or "") for key in ("host", "port", "dbname"))
        if "@" in host + name or not re.fullmatch(r"[\d,]*", port):  # a part of the password has ended up there
            raise InvalidInputError(f"the store's URL cannot be read; {_FORM}")
        self.shown = one_line(f"postgresql://{host}{port and ':'}{port}/{name}?schema={self.schema}")

    def explained(self, error: psycopg.Error) -> ProvMemoryError:
        """The error to raise. Only the server's first line is shown, since its details can quote a row."""
        said = one_line((error.diag.message_primary or str(error) or type(error).__name__).partition("\n")[0])
        for secret in filter(None, (self.settings.get("password"), self.settings.get("sslpassword"))):
            said = said.replace(secret, "…")
        cause, state = f"cannot use the ledger {self.shown}: {said}", error.sqlstate or ""
        if isinstance(error, errors.ProgramLimitExceeded):
            return InvalidInputError(f"a name is too long for PostgreSQL's indexes ({said}); use a shorter one")
        if isinstance(error, errors.LockNotAvailable | PoolTimeout):
            return StoreError(f"{cause}; others have been writing for a long time, so try again when they are done")
        if state.startswith(("08", "40", "57P")) or (not state and isinstance(error, psycopg.OperationalError)):
            return LostError(f"{cause}; check the URL, the password, and that the server is running")
        if state.startswith("53") or isinstance(error, errors.ReadOnlySqlTransaction | errors.InsufficientPrivilege):
            return UnwritableError(f"{cause}; check the role's rights, the free space, and that this is the primary")
        return DamageError(f"{cause}; {REPAIR}") if state.startswith(("42", "XX")) else StoreError(cause)


class Pool:
    """Each process has connections of its own: a fork must neither use nor close its parent's."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._pools: dict[int, ConnectionPool[Connection]] = {}
        self._opening = threading.Lock()
        self._closed = False
        self.probe()

    def probe(self) -> None:
        """Connect once. The pool would only say that it timed out, and would log why."""
        try:
            psycopg.connect(**self.address.settings).close()
        except psycopg.Error as error:
            raise self.address.explained(error) from None

    def take(self) -> Connection:
        """A connection, which may turn out to be dead."""
        if self._closed:
            raise StoreError(CLOSED)
        with self._opening:
            if os.getpid() not in self._pools:
                settings = {**self.address.settings, "autocommit": True, "cursor_factory": psycopg.RawCursor}
                self._pools[os.getpid()] = ConnectionPool(
                    kwargs=settings, min_size=0, max_size=_POOL, open=True, reconnect_timeout=1, num_workers=1
                )
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return self._pools[os.getpid()].getconn(timeout=1)
            except psycopg.Error as error:
                if self._closed or time.monotonic() > deadline:
                    raise self.address.explained(error) from None
            self.probe()

    def give_back(self, connection: Connection) -> None:
        """Return a connection. If it broke, the idle ones probably have too."""
        with suppress(psycopg.Error):
            connection.rollback()
        pool, broken = self._pools[os.getpid()], connection.closed
        pool.putconn(connection)
        if broken and not pool.closed:
            pool.drain()

    def close(self) -> None:
        """Close this process's connections."""
        self._closed = True
        if pool := self._pools.get(os.getpid()):
            pool.close()


def attempts() -> Iterator[bool]:
    """Yields whether another attempt will follow this one, with a growing pause between them."""
    yield True
    deadline, pause = time.monotonic() + RECONNECT_SECONDS, 0.01
    while True:
        yield time.monotonic() < deadline
        time.sleep(pause)
        pause = min(pause * 2, 0.5)


class Transaction:
    """One transaction. It implements `Database`."""

    def __init__(self, pool: Pool, *, reading: bool) -> None:
        self._pool, self._reading = pool, reading
        self._connection: Connection | None = None
        self._began = time.monotonic()

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        """Run a statement. The first one begins the transaction."""
        values = [list(each) if isinstance(each, Many) else each for each in parameters]
        fresh = self._connection is None
        for again in attempts():
            try:
                with self._failing():
                    return self._connected().execute(translated(sql), values or None)
            except LostError:
                self.end()
                fresh = fresh or (self._reading and time.monotonic() - self._began < _YOUNG)
                if not (again and fresh):
                    raise
        raise AssertionError  # attempts() never ends

    def executemany(self, sql: str, parameters: Iterable[Sequence[Any]], /) -> None:
        """Run a statement for each row."""
        if rows := list(parameters):
            with self._failing():
                self._connected().cursor().executemany(translated(sql), rows)

    def commit(self) -> None:
        """After `LostError`, it may have committed or not."""
        with self._failing():
            self._connected().commit()

    def outside(self, sql: str) -> None:
        """Run a statement that no transaction may hold."""
        self.commit()
        with self._failing():
            self._connected().execute(sql)

    def end(self) -> None:
        """Roll back whatever was not committed, and let go of the connection."""
        connection, self._connection = self._connection, None
        if connection:
            self._pool.give_back(connection)

    def _connected(self) -> Connection:
        if self._connection is None:
            self._connection = self._pool.take()
            # Each setting is the transaction's own, so that a pooler may hand the connection on. Without statistics, as
            # in a store that is new or growing fast, the planner would read whole tables.
            level = "REPEATABLE READ READ ONLY" if self._reading else "READ COMMITTED"
            self._connection.execute(
                f"""BEGIN ISOLATION LEVEL {level}; SET LOCAL search_path = "{self._pool.address.schema}";
                SET LOCAL lock_timeout = '{PATIENCE:.0f}s'; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
                SELECT set_config('synchronous_commit', 'on', TRUE)
                    WHERE current_setting('synchronous_commit') = 'off'""",
                prepare=False,
            )
        return self._connection

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self._pool.address.explained(error) from None
