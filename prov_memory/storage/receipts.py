"""Evidence in bulk, and the history of its checks."""

from collections.abc import Iterable, Mapping

import msgspec

from prov_memory.belief.tables import Link
from prov_memory.model.names import code_of
from prov_memory.model.records import Entry
from prov_memory.storage.records import ENTRY
from prov_memory.storage.tables import Tables

_EVIDENCE = (
    """SELECT entry, loaded FROM json_each(?) CROSS JOIN records ON code = value CROSS JOIN entries USING (seq)"""
)
_NOTES = f"""SELECT key, entry FROM json_each(?) CROSS JOIN links ON target = value AND link = {Link.NOTE:d}
    CROSS JOIN entries USING (seq) ORDER BY key, seq"""


class EvidenceCopy(Tables):
    """Some evidence with its notes, copied out of a transaction. It is all that showing an active claim reads."""

    def __init__(self, tables: Tables, iris: Iterable[str]) -> None:
        wanted = list(dict.fromkeys(iris))
        codes = [msgspec.json.encode([code_of(iri) for iri in wanted]).decode()]
        self._entries: dict[str, Entry] = {}
        self._notes: dict[str, list[Entry]] = {}
        self.loaded: set[str] = set()
        """The evidence that came from a file."""
        for encoded, loaded in tables.db.execute(_EVIDENCE, codes):
            entry = ENTRY.decode(encoded)
            self._entries[entry.iri] = entry
            if loaded:
                self.loaded.add(entry.iri)
        for index, encoded in tables.db.execute(_NOTES, codes):
            self._notes.setdefault(wanted[index], []).append(ENTRY.decode(encoded))

    def entry(self, iri: str) -> Entry | None:
        """A piece of the evidence."""
        return self._entries.get(iri)

    def linked_entries(self, target: str, link: Link) -> list[Entry]:
        """The notes on a piece of the evidence."""
        return self._notes.get(target, []) if link is Link.NOTE else []


def track(tables: Tables, key: str) -> bytes | None:
    """What was last kept under a key."""
    row = tables.db.execute("SELECT track FROM tracks WHERE source = ?", (key,)).fetchone()
    return row[0] if row else None


def keep_tracks(tables: Tables, tracks: Mapping[str, bytes]) -> None:
    """Keep histories under their keys."""
    tables.db.executemany("INSERT OR REPLACE INTO tracks VALUES (?, ?)", tracks.items())
