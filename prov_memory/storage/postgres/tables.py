"""The tables in PostgreSQL: its full-text search, its order of records, and which scopes a write has reached."""

import secrets
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any

from prov_memory.belief.node import Node
from prov_memory.model.records import Entry
from prov_memory.model.times import micros
from prov_memory.storage.postgres import dialect
from prov_memory.storage.records import PAGE, Row
from prov_memory.storage.search import MOST_PLACES, suffix
from prov_memory.storage.sql import Database, Many
from prov_memory.storage.tables import Tables


class PostgresTables(Tables):
    """Tables that note each scope which they read from or write to."""

    is_dense = False

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self.reached: set[str] = set()
        self.first_code: str | None = None
        """Of the records that this transaction added. Whether it is there tells whether the transaction committed."""
        self._turn = secrets.randbits(63)  # keeps a change together if another has the same time

    def entry(self, iri: str) -> Entry | None:
        """See `BeliefTables.entry`."""
        if found := super().entry(iri):
            self.reached.add(found.envelope.scope)
        return found

    def _nodes(self, query: str, values: Iterable[Any]) -> list[Node]:
        nodes = super()._nodes(query, values)
        self.reached.update(node.scope for node in nodes)
        return nodes

    def index(self, seq: int, entry: Entry, now: datetime) -> None:
        """See `RecordTables.index`."""
        self.reached.add(entry.envelope.scope)
        super().index(seq, entry, now)

    def add_row(self, row: Row, now: datetime) -> int:
        """See `RecordTables.add_row`."""
        self.first_code = self.first_code or row.code
        query = "INSERT INTO records VALUES (DEFAULT, ?, ?, ?, ?, ?, ?) RETURNING seq"
        return int(self.db.execute(query, (*row[1:], micros(now), self._turn)).fetchone()[0])

    def rows(self) -> Iterator[Row]:
        """See `RecordTables.rows`."""
        query = """SELECT at, turn, seq, code, held, loaded, trig FROM records WHERE (at, turn, seq) > (?, ?, ?)
            ORDER BY at, turn, seq LIMIT ?"""
        last = (-(2**62), 0, 0)
        while page := self.db.execute(query, (*last, PAGE)).fetchall():
            yield from (Row._make(row[2:]) for row in page)
            last = page[-1][:3]

    def clear_views(self) -> None:
        """See `RecordTables.clear_views`. Rows are deleted, since dropping a table would pull it from under readers."""
        for name in dialect.tables_of_views():
            self.db.execute(f"DELETE FROM {name}")
        self._seqs.clear()

    def _announce(self, seq: int | None, now: datetime, *, added: bool) -> None:
        self.db.execute("INSERT INTO feed VALUES (DEFAULT, NULL, ?, ?, ?, ?)", (seq, added, micros(now), self._turn))

    def has_unnumbered(self) -> bool:
        """Whether the feed has rows that no follower can see yet."""
        return self.db.execute("SELECT 1 FROM feed WHERE n IS NULL LIMIT 1").fetchone() is not None

    def number_feed(self) -> None:
        """Number what has been committed. A write that commits later gets later numbers, however early it began."""
        self.db.execute(
            """UPDATE feed SET n = (SELECT coalesce(max(n), 0) FROM feed) + waiting.place
                FROM (SELECT id, row_number() OVER (ORDER BY at, turn, id) AS place FROM feed WHERE n IS NULL) waiting
                WHERE feed.id = waiting.id"""
        )

    def vector_extension(self) -> str | None:
        """See `SearchTables.vector_extension`."""
        query = "SELECT CAST(CAST(extnamespace AS regnamespace) AS text) FROM pg_extension WHERE extname = 'vector'"
        return next((str(name) for (name,) in self.db.execute(query)), None)

    def _places(self, term: str, scopes: Collection[str] | None) -> list[int]:
        wanted = f"'{term}=':*" if scopes is None else " | ".join(f"'{term}{suffix(scope)}'" for scope in scopes)
        query = """SELECT array_agg(place) FROM (
            SELECT place FROM search WHERE terms @@ CAST(? AS TSQUERY) ORDER BY -place LIMIT ?) AS latest"""
        return self.db.execute(query, (wanted, MOST_PLACES)).fetchone()[0] or []

    def _file(self, place: int, tokens: list[str]) -> None:
        query = "INSERT INTO search VALUES (?, array_to_tsvector(CAST(? AS text[])))"
        self.db.execute(query, (place, Many(tokens)))

    def _unfile(self, place: int, tokens: list[str]) -> None:
        self.db.execute("DELETE FROM search WHERE place = ?", (place,))
